import pytest
from playwright.sync_api import expect

from mlcore.documents import Document
from tests.browser.editor.driver import Editor
from tests.browser.editor.samples import SCHEMA, TEXT
from tests.site import ADMIN

EDITS = "**/edits/"
BOTH = [("Device", "furnace"), ("Material", "iron")]


def mark_both(editor):
    editor.mark("iron", "m")
    editor.mark("furnace", "d")


def stale_tab(editor):
    """A second tab that cannot hear of changes before it saves, as one in another window."""
    tab = Editor(editor.page.context.new_page()).open(editor.page.url)
    tab.page.route("**/api/v1/documents/*/", lambda route: route.abort())
    return tab


def test_edits_survive_a_dropped_connection(blank):
    blank.page.context.set_offline(True)
    mark_both(blank)
    expect(blank.save_state).to_contain_text("2 unsaved edits: no connection")
    blank.page.context.set_offline(False)
    assert blank.spans() == BOTH


def test_an_edit_whose_answer_was_lost_is_applied_once(blank):
    def lose_answer(route):
        route.fetch()
        route.abort()

    blank.page.route(EDITS, lose_answer, times=1)
    mark_both(blank)
    assert (blank.spans(), blank.state()["revision"]) == (BOTH, 2)


def test_edits_survive_a_server_restart(visitor, new_site, log_in):
    new_site.add_user()
    project = new_site.add_project([Document("text", TEXT)], SCHEMA)
    new_site.start()
    visitor.goto(project.urls[0])
    log_in(visitor)
    editor = Editor(visitor).drawn()
    new_site.stop()
    mark_both(editor)
    expect(editor.save_state).to_contain_text("2 unsaved edits")
    new_site.start()
    assert editor.spans() == BOTH


def test_edits_after_the_login_expired_are_saved_after_the_next_login(blank, log_in):
    blank.page.context.clear_cookies()
    mark_both(blank)
    expect(blank.save_state).to_contain_text("2 unsaved edits: logged out")
    blank.save_state.get_by_role("link", name="Log in").click()
    log_in(blank.page)
    assert blank.drawn().spans() == BOTH


def test_edits_wait_for_their_own_author_to_log_in(blank, site, log_in):
    site.add_user("colleague")
    context = blank.page.context
    other = context.new_page()
    for name in ("colleague", ADMIN):
        context.clear_cookies()
        other.goto(blank.page.url)
        log_in(other, name)
        if name != ADMIN:
            mark_both(blank)
            expect(blank.save_state).to_contain_text("logged out")
            assert Editor(other).spans() == []
    assert blank.spans() == BOTH


def test_edits_in_a_closed_tab_are_saved_when_any_document_is_opened(blank, spare_documents):
    url, context = blank.page.url, blank.page.context
    context.set_offline(True)
    mark_both(blank)
    expect(blank.save_state).to_contain_text("no connection")
    blank.page.close()
    context.set_offline(False)
    editor = Editor(context.new_page()).open(next(spare_documents["annotated"]))
    editor.page.wait_for_function("() => !Object.keys(localStorage).join().includes(':edit:')")
    assert editor.open(url).spans() == BOTH


def test_two_tabs_merge_their_separate_edits(blank):
    second = stale_tab(blank)
    blank.mark("iron", "m")
    blank.state()
    second.mark("furnace", "d")
    expect(second.labels).to_have_text(["Material", "Device"])
    assert second.spans() == BOTH


@pytest.mark.parametrize(
    ("answer", "kept"), [("Keep mine", "Device"), ("Keep the other tab's", "Process")]
)
def test_two_tabs_show_a_real_conflict(annotated, answer, kept):
    second = stale_tab(annotated)
    for tab, key in ((annotated, "p"), (second, "d")):
        annotated.state()
        tab.label("film").click()
        tab.press(key)
    expect(second.dialog.locator("td")).to_have_text(["Device “thin film”", "Process “thin film”"])
    second.press("Escape")
    second.mark("furnace", "d")
    expect(second.save_state).to_contain_text("2 unsaved edits: conflict")
    second.click("Resolve")
    second.click(answer)
    assert {(kept, "thin film"), ("Device", "furnace")} < set(second.spans())
    expect(second.label("film")).to_have_text(kept)


def test_a_stale_tab_cannot_delete_the_span_that_took_anothers_place(annotated):
    second = stale_tab(annotated)
    annotated.label("film").click()
    annotated.press("Delete")
    annotated.mark("furnace", "d")
    expected = annotated.spans()
    second.label("film").click()
    second.press("Delete")
    assert second.spans() == expected
    expect(second.labels).to_have_count(len(expected))


def test_a_refused_edit_is_shown_and_does_not_take_the_others_with_it(blank):
    def send_retired_type(route):
        route.continue_(post_data=route.request.post_data.replace("Material", "Retired"))

    blank.page.route(EDITS, send_retired_type)
    blank.mark("iron", "m")
    expect(blank.dialog).to_contain_text("no type Retired")
    blank.press("Escape")
    blank.mark("furnace", "d")
    blank.click("Resolve")
    blank.click("Discard that edit")
    assert blank.spans() == BOTH[:1]
    expect(blank.labels).to_have_text(["Device"])


def test_finishing_asks_before_it_replaces_someone_elses_gold(blank, site, browser, log_in):
    site.add_user("reviewer")
    blank.mark("iron", "m")
    state = blank.state()
    with browser.new_context() as context:
        other = Editor(context.new_page())
        other.page.goto(blank.page.url)
        log_in(other.page, "reviewer")
        other.drawn().click("Done")
        other.gone_on_from(state["id"])
    blank.click("Done")
    blank.click("Replace the gold with mine")
    blank.gone_on_from(state["id"]).page.go_back()
    assert blank.drawn(state["id"]).state()["finished"]


def test_done_takes_in_the_edits_that_a_closed_tab_left(blank):
    context, state = blank.page.context, blank.state()
    closed = Editor(context.new_page()).open(blank.page.url)
    context.route(EDITS, lambda route: route.abort())
    mark_both(closed)
    expect(closed.save_state).to_contain_text("no connection")
    closed.page.close()
    context.unroute(EDITS)
    blank.click("Done")
    blank.drawn(state["next_to_do"]).page.go_back()
    assert blank.drawn(state["id"]).spans() == BOTH
    assert blank.state()["finished"]


def test_a_tab_that_was_open_saves_the_edits_that_a_closed_tab_left(blank):
    context = blank.page.context
    closed = Editor(context.new_page()).open(blank.page.url)
    context.set_offline(True)
    mark_both(closed)
    expect(closed.save_state).to_contain_text("no connection")
    closed.page.close()
    context.set_offline(False)
    expect(blank.labels).to_have_count(2)
    assert blank.spans() == BOTH


def test_a_note_that_is_still_being_typed_survives_a_reload(annotated):
    annotated.label("iron").click()
    annotated.click("Details")
    annotated.page.get_by_label("Note").press_sequentially("Check the grade")
    annotated.page.reload()
    assert [note["text"] for note in annotated.drawn().entries("note")] == ["Check the grade"]

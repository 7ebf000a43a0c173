from playwright.sync_api import expect

from tests.browser.editor.driver import Editor, centre


def test_a_double_click_on_done_leaves_the_next_document_to_do(blank):
    mouse, following = blank.page.mouse, blank.state()["next_to_do"]
    mouse.click(*centre(blank.page.get_by_role("button", name="Done")))
    blank.drawn(following)
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    blank.mark("iron", "m")
    assert (blank.state()["id"], blank.state()["status"]) == (following, "started")


def test_holding_the_keys_for_done_leaves_the_next_document_to_do(blank):
    keyboard, following = blank.page.keyboard, blank.state()["next_to_do"]
    keyboard.down("Control")
    keyboard.down("Enter")
    blank.drawn(following)
    keyboard.down("Enter")
    keyboard.up("Enter")
    keyboard.up("Control")
    blank.mark("iron", "m")
    assert (blank.state()["id"], blank.state()["status"]) == (following, "started")


def test_enter_does_not_throw_undecided_suggestions_away(suggested):
    suggested.press("Control+Enter")
    expect(suggested.dialog).to_be_visible()
    suggested.press("Enter")
    expect(suggested.subject).to_contain_text("Suggested by")
    assert not suggested.state()["finished"]


def test_undo_after_done_says_where_the_edits_are_and_works_there(blank):
    blank.mark("iron", "m")
    state = blank.state()
    blank.click("Done")
    blank.drawn(state["next_to_do"]).press("Control+z")
    expect(blank.toast).to_have_text("There is nothing to undo in this document.")
    blank.page.go_back()
    blank.drawn(state["id"]).press("Control+z")
    assert blank.spans() == []
    expect(blank.page.locator("#document-status")).to_contain_text("Done updates it")


def test_a_stale_tab_shows_what_it_has_missed_before_it_finishes(blank):
    other = Editor(blank.page.context.new_page()).open(blank.page.url)
    other.mark("iron", "m")
    other.state()
    blank.click("Done")
    expect(blank.toast).to_contain_text("Another tab has changed this document")
    expect(blank.labels).to_have_text(["Material"])
    assert not blank.state()["finished"]

import re

from playwright.sync_api import expect

from mlcore.annotations import Event
from tests.browser.editor.driver import centre
from tests.browser.editor.samples import TEXT, span


def origins(editor):
    return sorted(entry.get("origin", entry["kind"]) for entry in editor.state()["entries"])


def test_each_decision_is_stored(suggested):
    expect(suggested.page.locator("#suggestion-status")).to_have_text("5 suggestions")
    suggested.label_on("thin film").click()
    suggested.page.locator(".verdict").get_by_title("Accept").click()
    suggested.label_on("Annealing").click()
    suggested.press("d")
    suggested.label_on("iron").click()
    suggested.click("Reject")
    assert origins(suggested) == ["accepted", "corrected", "rejection"]
    suggested.page.reload()
    expect(suggested.page.locator("#suggestion-status")).to_have_text("1 suggestion")
    expect(suggested.labels).to_have_text(["Material ?", "Device", "Material"])


def test_a_right_click_rejects_a_suggestion_and_leaves_an_accepted_one(suggested):
    suggested.label_on("thin film").click()
    suggested.press("Enter")
    for phrase in ("thin film", "iron"):
        suggested.label_on(phrase).click(button="right")
    assert origins(suggested) == ["accepted", "rejection"]
    assert suggested.spans() == [("Material", "thin film")]


def test_a_suggestion_shows_its_confidence_and_a_dashed_outline(open_text):
    editor = open_text(TEXT, (span("T1", "iron", confidence=0.874),), gold=False)
    expect(editor.labels).to_have_text("Material 87%")
    expect(editor.labels).to_have_css("border-style", "dashed")


def test_a_relation_drawn_to_suggested_spans_accepts_them_in_one_step(suggested):
    suggested.link("Annealing", "thin film")
    assert origins(suggested) == ["accepted", "accepted", "relation"]
    suggested.press("Control+z")
    assert origins(suggested) == []
    expect(suggested.suggested_labels).to_have_count(4)


def test_a_rejection_in_one_twin_leaves_the_suggestion_in_the_other(suggested):
    suggested.press(".", "Delete")
    expect(suggested.suggested_labels).to_have_count(3)
    twin = suggested.state()["next"]
    suggested.press("Alt+ArrowRight")
    expect(suggested.drawn(twin).suggested_labels).to_have_count(4)


def test_finishing_says_what_happens_to_undecided_suggestions(suggested):
    page, state = suggested.page, suggested.state()
    suggested.press(".", "Enter")
    suggested.click("Done")
    expect(suggested.dialog).to_contain_text("4 suggestions undecided")
    suggested.click("Accept all and finish")
    suggested.drawn(state["next_to_do"])
    page.go_back()
    assert origins(suggested.drawn(state["id"])) == ["accepted", *["bulk-accepted"] * 4]
    expect(page.locator("#document-status")).to_have_text("gold")


def test_the_page_says_why_there_are_no_suggestions(blank):
    message = blank.state()["suggestions"]["message"]
    assert "gold" in message
    expect(blank.page.locator("#suggestion-status")).to_have_text(message)


def test_suggestions_appear_when_a_worker_has_made_them(suggested):
    def as_if_waiting(route):
        waiting = {"state": "waiting", "message": "The model is reading.", "items": []}
        route.fulfill(json={**route.fetch().json(), "suggestions": waiting})

    page, held = suggested.page, []
    page.route(re.compile(r"/api/v1/documents/\d+/(\?ahead)?$"), as_if_waiting)
    page.route("**/suggestions/", lambda route: held.append(route), times=1)
    with page.expect_request("**/suggestions/"):
        suggested.press("Alt+ArrowRight")
    expect(page.locator("#suggestion-status")).to_have_text("The model is reading.")
    held[0].abort()
    expect(suggested.suggested_labels).to_have_count(4)


def test_a_double_click_on_accept_does_not_press_the_button_that_takes_its_place(suggested):
    mouse = suggested.page.mouse
    suggested.label_on("thin film").click()
    suggested.click("Accept")
    mouse.move(*centre(suggested.page.get_by_role("button", name="Delete", exact=True)))
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    assert origins(suggested) == ["accepted"]


def test_a_new_model_does_not_withdraw_the_suggestion_that_is_being_corrected(suggested):
    def as_if_retrained(route):
        state = route.fetch().json()
        route.fulfill(json={**state, "suggestions": {**state["suggestions"], "items": []}})

    page = suggested.page
    suggested.label_on("thin film").dblclick()
    expect(suggested.picker).to_be_visible()
    page.route("**/api/v1/documents/*/", as_if_retrained, times=1)
    with page.expect_response("**/api/v1/documents/*/"):
        page.evaluate("dispatchEvent(new Event('focus'))")
    suggested.press("d")
    expect(suggested.labels).to_have_text(["Device"])
    assert origins(suggested) == ["corrected"]


def test_suggestions_that_arrive_during_a_selection_do_not_move_its_words(suggested):
    def without_suggestions(route):
        state = route.fetch().json()
        route.fulfill(json={**state, "suggestions": {**state["suggestions"], "items": []}})

    page, refresh = suggested.page, "dispatchEvent(new Event('focus'))"
    page.route("**/api/v1/documents/*/", without_suggestions, times=1)
    page.evaluate(refresh)
    expect(suggested.labels).to_have_count(0)
    start, end = suggested.ends_of("makes the zinc")
    page.mouse.move(*start)
    page.mouse.down()
    page.evaluate(refresh)
    expect(page.locator("#suggestions-held")).to_be_visible()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    suggested.press("p")
    assert suggested.spans() == [("Process", "makes the zinc")]
    expect(suggested.suggested_labels).to_have_count(4)


def test_an_events_label_has_its_triggers_confidence_and_not_its_weakest_roles(open_text):
    items = (
        span("T1", "Heat", "Action", confidence=0.95),
        span("T2", "iron", confidence=0.6),
        Event(id="E1", type="Action", trigger="T1", arguments=(("Theme", "T2"),), confidence=0.2),
    )
    editor = open_text(TEXT, items, gold=False)
    expect(editor.labels).to_have_text(["Action 95%", "Material 60%"])
    expect(editor.captions).to_have_text(["Theme 20%"])


def test_while_stepping_a_types_key_retypes_and_goes_on(suggested):
    suggested.press(".", "d", "Enter")
    assert suggested.spans() == [("Device", "zinc oxide"), ("Material", "iron")]


def test_one_chord_accepts_all_that_remain_and_finishes(suggested):
    state = suggested.state()
    suggested.press("Control+Alt+Enter")
    suggested.drawn(state["next_to_do"]).page.go_back()
    assert origins(suggested.drawn(state["id"])) == ["bulk-accepted"] * 5


def test_the_slider_accepts_in_one_step_and_is_remembered(open_text):
    items = (span("T1", "iron", confidence=0.9), span("T2", "furnace", confidence=0.75))
    editor = open_text(TEXT, (*items, span("T3", "layers", confidence=0.2)), gold=False)
    page, slider = editor.page, editor.page.get_by_role("slider")
    expect(page.locator("#accept-above")).to_have_text("Accept 1 at 80%+")
    slider.press("ArrowLeft")
    expect(page.locator(".label.under")).to_have_text(["Material 20%"])
    page.reload()
    expect(slider).to_have_value("75")
    editor.press("Shift+Enter")
    assert editor.spans() == [("Material", "furnace"), ("Material", "iron")]
    editor.press("Control+z")
    assert editor.spans() == []


def test_a_phrase_is_rejected_everywhere_and_a_rejection_is_taken_back(open_text):
    later = span("T2", "zinc oxide", "Device", " " * 20 + TEXT[20:])
    editor = open_text(TEXT, (span("T1", "zinc oxide"), later, span("T3", "iron")), gold=False)
    editor.press(".", "Shift+Delete")
    assert origins(editor) == ["rejection"] * 2
    editor.page.reload()
    editor.click("2 rejected")
    editor.page.get_by_role("button", name="Device zinc oxide Take back").click()
    expect(editor.suggested_labels).to_have_text(["Material ?", "Device ?"])
    assert origins(editor) == ["rejection"]


def test_a_link_to_a_place_scrolls_to_it_and_highlights_it(open_text):
    text = "😀 Some line.\n" * 300 + "The end."
    editor = open_text(text)
    editor.page.goto(f"{editor.page.url}#at={len(text) - 4}-{len(text) - 1}")
    editor.page.reload()
    expect(editor.page.get_by_text("The end.")).to_be_in_viewport()
    assert editor.page.evaluate("[...CSS.highlights.get('marked')].map(String)") == ["end"]

import pytest
from playwright.sync_api import expect

RIGHT, EXTEND = "ArrowRight", "Shift+ArrowRight"


def test_a_document_is_annotated_and_finished_with_no_pointer_event(blank):
    page, state = blank.page, blank.state()
    page.evaluate(
        """() => {
          window.pointed = [];
          for (const name of ["pointerdown", "pointermove", "mousedown", "click"])
            addEventListener(name, () => pointed.push(name), true);
        }"""
    )
    blank.press(RIGHT, "a", RIGHT, EXTEND, "m", RIGHT, RIGHT, "Enter", "Enter")
    blank.press("Shift+L", "ArrowLeft", "ArrowLeft", "ArrowLeft", "p")
    blank.press("[", "[", "[", "Shift+L", "t", "Shift+T", "Enter", "ArrowUp", "Escape")
    page.keyboard.type("/anneal")
    blank.press("Escape", "ArrowLeft", RIGHT, "p")
    spans = [("Action", "Heat"), ("Material", "iron"), ("Material", "zinc oxide")]
    assert blank.spans() == [*spans, ("Process", "Annealing")]
    assert blank.links() == [("Part-of", "iron", "zinc oxide"), ("Theme", "Heat", "iron")]
    blank.press("Control+Enter")
    blank.drawn(state["next_to_do"]).page.go_back()
    assert blank.drawn(state["id"]).state()["status"] == "gold"
    assert page.evaluate("pointed") == []


def test_keys_step_through_the_suggestions(suggested):
    suggested.press(".", "Enter", "Enter", "Enter", "Delete", "Enter")
    assert [words for _, words in suggested.spans()] == ["iron", "thin film", "zinc oxide"]
    assert suggested.links() == [("Part-of", "zinc oxide", "iron")]
    expect(suggested.page.locator("#suggestion-status")).to_have_text("All suggestions decided")


def test_arrows_move_between_rows(blank):
    blank.press(RIGHT, "ArrowDown")
    expect(blank.subject).to_have_text("“Annealing”")
    blank.press("ArrowUp", RIGHT, RIGHT, "Shift+ArrowLeft", "Shift+ArrowLeft", EXTEND)
    expect(blank.subject).to_have_text("“zinc oxide”")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation(suggested, axe_violations, scheme):
    page = suggested.page
    page.emulate_media(color_scheme=scheme)
    suggested.press(".", "Enter", "d", ".", "p", "Shift+D")
    expect(page.locator("#details")).to_be_visible()
    suggested.press("Escape", "/", "z", "Shift+Tab", "Shift+C")
    expect(suggested.picker).to_be_hidden()
    suggested.press("Enter")
    expect(suggested.picker).to_be_visible()
    assert axe_violations(page) == []
    suggested.press("Escape", "Shift+G", "?")
    expect(suggested.dialog).to_contain_text("Label every occurrence")
    assert axe_violations(page) == []

import pytest
from playwright.sync_api import expect

from mlcore.annotations import Relation
from tests.browser.editor.driver import centre
from tests.browser.editor.samples import span

PART = ("Part-of", "zinc oxide", "iron")


def test_one_drag_is_enough_when_one_type_fits_even_backwards(annotated):
    annotated.link("Annealing", "thin film")
    annotated.link("iron", "Annealing")
    made = [("Makes", "Annealing", "iron"), ("Makes", "Annealing", "thin film")]
    assert annotated.links() == [*made, PART]


def test_the_picker_offers_only_what_the_schema_allows(annotated):
    annotated.link("thin film", "iron")
    expect(annotated.picker.locator("li span")).to_have_text(["Part-of", "Same"])
    annotated.press("e")
    annotated.link("zinc oxide", "iron", "e")
    assert annotated.links() == [PART, ("Same", "iron", "thin film", "zinc oxide")]


def test_a_relation_is_reversed_moved_retyped_and_deleted(annotated):
    annotated.captions.click()
    annotated.click("Reverse")
    assert annotated.links() == [("Part-of", "iron", "zinc oxide")]
    grip = annotated.page.locator('.grip[data-end="target"]')
    annotated.drag(centre(grip), centre(annotated.label_on("thin film")))
    assert annotated.links() == [("Part-of", "iron", "thin film")]
    expect(annotated.captions).to_have_text(["Part-of → thin film", "Part-of ← iron"])
    annotated.captions.first.dblclick()
    annotated.picker.get_by_text("Same").click()
    assert annotated.links() == [("Same", "iron", "thin film")]
    annotated.press("Delete")
    assert annotated.links() == []


def test_an_event_takes_repeated_roles_and_loses_one_with_its_span(annotated):
    annotated.mark("Heat", "a")
    annotated.link("Heat", "zinc oxide", "t")
    annotated.link("Heat", "iron", "t")
    roles = [("Theme", "Heat", "zinc oxide"), ("Theme2", "Heat", "iron")]
    assert annotated.links() == [PART, *roles]
    annotated.label_on("iron").click()
    annotated.press("Delete")
    assert annotated.links() == roles[:1]


def test_hovering_lights_up_a_spans_relations(annotated):
    annotated.label_on("iron").hover()
    expect(annotated.page.locator(".arc.lit")).to_have_count(1)
    expect(annotated.page.locator(".label.lit")).to_have_count(2)
    annotated.label_on("Annealing").hover()
    expect(annotated.page.locator(".arc.lit")).to_have_count(0)


def test_a_link_that_breaks_the_schema_is_flagged_and_kept(annotated):
    annotated.label_on("iron").click()
    annotated.press("d")
    expect(annotated.page.locator(".caption.flagged")).to_have_text("! Part-of")
    assert annotated.links() == [PART]


def test_retyping_an_event_says_that_its_roles_go_and_undo_brings_them_back(annotated):
    annotated.mark("Heat", "a")
    annotated.link("Heat", "iron", "t")
    annotated.label_on("Heat").click()
    annotated.press("p")
    expect(annotated.toast).to_contain_text("Process is not an event, so this removed 1 role.")
    assert annotated.links() == [PART]
    annotated.press("Control+z")
    assert annotated.links() == [PART, ("Theme", "Heat", "iron")]


def test_a_line_joins_the_stubs_of_a_link_that_is_pointed_at(annotated):
    annotated.link("Annealing", "iron")
    annotated.press("Escape")
    annotated.subject.hover()
    guide = annotated.page.locator("#guides path")
    expect(guide).to_have_count(0)
    annotated.captions.get_by_text("Makes → iron").hover()
    expect(guide).to_have_count(1)
    line, ends = (
        guide.bounding_box(),
        [centre(annotated.label(key)) for key in ("iron", "annealing")],
    )
    assert [line["y"], line["y"] + line["height"]] == pytest.approx([y for _, y in ends], abs=12)
    annotated.captions.get_by_text("Part-of").hover()
    expect(guide).to_have_count(0)


@pytest.mark.parametrize("lines", [22, 300])
def test_other_end_goes_to_and_fro(open_text, lines):
    text = "zinc\n" + "and\n" * lines + "iron\n" + "so\n" * 50
    link = Relation(id="far", type="Part-of", source="zinc", target="iron")
    editor = open_text(
        text, (span("zinc", "zinc", text=text), span("iron", "iron", text=text), link)
    )
    editor.page.mouse.move(600, 400)
    editor.page.mouse.wheel(0, 5)
    editor.captions.first.click()
    for end in ("iron", "zinc", "iron"):
        editor.click("Other end")
        expect(editor.label(end)).to_be_in_viewport(ratio=1)

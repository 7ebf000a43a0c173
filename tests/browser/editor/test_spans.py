from playwright.sync_api import expect

from mlcore.schema import Schema, SpanType
from tests.browser.editor.driver import centre


def test_a_span_is_made_retyped_deleted_undone_and_redone(blank):
    blank.mark("zinc oxide", "m")
    assert blank.spans() == [("Material", "zinc oxide")]
    blank.press("p")
    assert blank.spans() == [("Process", "zinc oxide")]
    blank.press("Delete")
    assert blank.spans() == []
    blank.press("Control+z", "Control+z", "Control+z", "Control+Shift+z")
    assert blank.spans() == [("Material", "zinc oxide")]
    blank.page.reload()
    expect(blank.labels).to_have_text(["Material"])


def test_a_selection_snaps_to_words_unless_alt_is_held(blank):
    blank.mark("nc oxi", "m")
    blank.page.keyboard.down("Alt")
    blank.select("nneal")
    blank.page.keyboard.up("Alt")
    blank.press("p")
    assert blank.spans() == [("Material", "zinc oxide"), ("Process", "nneal")]


def test_a_pinned_type_needs_only_a_selection_or_a_double_click(blank):
    blank.page.locator("#palette").get_by_text("Device").click()
    blank.select("furnace")
    blank.page.mouse.dblclick(*blank.ends_of("ayer")[0])
    assert blank.spans() == [("Device", "furnace"), ("Device", "layers")]


def test_moving_an_edge_keeps_the_relations(annotated):
    annotated.label_on("zinc oxide").click()
    grip = centre(annotated.page.locator('.grip[data-side="0"]'))
    annotated.drag(grip, (annotated.ends_of("eat")[0][0], grip[1]))
    assert annotated.links() == [("Part-of", "Heat zinc oxide", "iron")]
    annotated.press("Shift+ArrowLeft", "Alt+Shift+ArrowLeft", ">")
    assert annotated.links() == [("Part-of", "zin", "iron")]


def test_a_fragment_is_added_and_removed(annotated):
    annotated.label_on("thin film").click()
    annotated.click("Fragment")
    annotated.select("layers")
    assert ("Material", "thin film layers") in annotated.spans()
    expect(annotated.page.locator(".arc.joint")).to_have_count(1)
    annotated.click("Details")
    annotated.click("Remove “thin film”")
    assert ("Material", "layers") in annotated.spans()


def test_every_occurrence_is_labelled_or_removed_in_one_step(blank):
    blank.mark("zinc oxide", "m")
    blank.press("Shift+A")
    assert blank.spans() == [("Material", "zinc oxide")] * 3
    blank.press("Shift+Delete")
    assert blank.spans() == []
    blank.press("Control+z", "Control+z")
    assert blank.spans() == [("Material", "zinc oxide")]


def test_attributes_a_note_and_a_reference_are_stored_and_shown(annotated):
    page = annotated.page
    annotated.label_on("iron").click()
    annotated.click("Details")
    page.get_by_label("Phase").select_option("solid")
    expect(annotated.label_on("iron")).to_contain_text("solid")
    page.get_by_label("Note").fill("<b>Check</b> this")
    page.get_by_label("Negated").click(delay=100)
    page.get_by_label("Add a reference").click()
    page.keyboard.type("ChEBI:18248 iron atom\n")
    attributes = {entry["type"]: entry.get("value") for entry in annotated.entries("attribute")}
    assert attributes == {"Negated": None, "Phase": "solid"}
    assert [note["text"] for note in annotated.entries("note")] == ["<b>Check</b> this"]
    [reference] = annotated.entries("reference")
    assert [reference[key] for key in ("database", "key", "text")] == [
        "ChEBI",
        "18248",
        "iron atom",
    ]
    page.get_by_label("Negated").uncheck()
    assert len(annotated.entries("attribute")) == 1


def test_the_picker_searches_a_hundred_types_and_never_covers_the_words(open_text):
    schema = Schema(spans=tuple(SpanType(name=f"Type-{n}") for n in range(100)))
    editor = open_text("\n".join(f"Sample {n} melts." for n in range(60)), schema=schema)
    for phrase in ("Sample 0", "Sample 18"):
        editor.select(phrase)
        box = editor.picker.bounding_box()
        y = editor.ends_of(phrase)[0][1]
        assert box["y"] > y + 8 or box["y"] + box["height"] < y - 8
        assert 0 <= box["y"] <= 900 - box["height"]
    editor.page.keyboard.type("/pe-87\n")
    assert editor.spans() == [("Type-87", "Sample 18")]


def test_a_change_that_doubles_a_label_says_so(annotated):
    annotated.mark("iron", "d")
    annotated.press("m")
    expect(annotated.toast).to_have_text("These words now have the label Material twice.")

import gzip

import pytest
from playwright.sync_api import expect

from mlcore.annotations import Relation, Span
from mlcore.documents import Document
from tests.browser.editor.driver import Editor
from tests.site import ROOT

SENTENCE = "The zinc melts in the furnace at noon."


@pytest.mark.parametrize("separator", ["\n", " "], ids=["lines", "one line"])
def test_a_huge_document_is_drawn_only_where_it_is_read(open_text, separator):
    count, size = 8000, len(SENTENCE) + 1
    text = (SENTENCE + separator) * count + "Finally argon."
    spans = [
        Span(id=f"T{n}", type="Material", fragments=((n * size + 4, n * size + 8),))
        for n in range(count)
    ]
    far = Relation(id="far", type="Part-of", source="T0", target=f"T{count - 1}")
    editor = open_text(text, (*spans, far))
    editor.captions.click()
    editor.click("Other end")
    expect(editor.label(f"T{count - 1}")).to_be_in_viewport()
    editor.page.keyboard.type("/argon")
    expect(editor.page.locator("#find-count")).to_have_text("1 of 1")
    editor.press("Escape", "d")
    assert ("Device", "argon") in editor.spans()
    assert editor.labels.count() < 300


def test_the_next_document_is_fetched_ahead_and_needs_no_page_load(page, spare_documents):
    with page.expect_request_finished(lambda request: "/api/" in request.url) as fetched:
        page.goto(next(spare_documents["annotated"]))
    following = fetched.value.response().json()["id"]
    page.context.set_offline(True)
    page.keyboard.press("Alt+ArrowRight")
    expect(page.locator("#editor")).to_have_attribute("data-document", str(following))
    assert page.url.endswith(f"/documents/{following}/")


def test_a_copied_link_opens_on_its_annotation(annotated):
    annotated.captions.click()
    annotated.click("Copy link")
    tab = annotated.page.context.new_page()
    tab.goto(annotated.page.url)
    expect(tab.locator("#subject")).to_contain_text("zinc oxide → iron")


def test_the_side_panel_filters_annotations_and_shows_the_guidelines(annotated):
    page = annotated.page
    annotated.click("Annotations")
    page.get_by_label("Filter the annotations").fill("iron")
    expect(page.locator("#list .words")).to_have_text(["iron", "zinc oxide → iron"])
    page.get_by_label("Kind of annotation").select_option("spans")
    page.locator("#list button").click()
    expect(page.locator(".label.focused")).to_have_attribute("data-span", "iron")
    annotated.click("Guidelines")
    expect(page.locator("#guidelines strong")).to_have_text("whole")


def test_the_editors_script_stays_within_its_budget():
    scripts = [ROOT / "static/theme.js", ROOT / "static/editor.min.js"]
    assert sum(len(gzip.compress(path.read_bytes())) for path in scripts) < 70_000


@pytest.mark.parametrize("width", [1440, 1280, 1250, 1024])
def test_a_full_top_bar_fits_a_laptop_and_keeps_the_document_s_name(site, page, width):
    count, size = 300, len(SENTENCE) + 1
    spans = tuple(
        Span(id=f"T{n}", type="Material", fragments=((n * size, n * size + 3),), confidence=0.9)
        for n in range(count)
    )
    document = Document("protocol_109", f"{SENTENCE}\n" * count, spans)
    page.set_viewport_size({"width": width, "height": 720})
    editor = Editor(page).open(site.add_project([document], gold=False).urls[0])
    editor.press(".", "Delete")
    expect(page.get_by_role("button", name="1 rejected")).to_be_visible()
    expect(page.get_by_role("button", name="at 80%+")).to_be_visible()
    done = page.get_by_role("button", name="Done").bounding_box()
    assert done["x"] + done["width"] <= width - 8
    assert page.get_by_role("heading").evaluate("(name) => name.scrollWidth <= name.clientWidth")

"""The editor with a real worker and a real model."""

import pytest
from playwright.sync_api import expect

from mlcore.documents import Document
from tests.browser.editor.driver import Editor, centre
from tests.mlcore.marked_text import SCHEMA, toy_corpus


@pytest.fixture(scope="module")
def project(site, toy_model):
    texts = [Document(f"d{n:02}", document.text) for n, document in enumerate(toy_corpus())]
    added = site.add_project(texts, SCHEMA)
    site.call("add_version", added.id, toy_model)
    return added


@pytest.fixture
def editor(page, project):
    opened = Editor(page).open(project.urls.pop(0))
    expect(opened.suggested_labels.first).to_be_visible(timeout=90_000)
    return opened


def test_a_link_is_suggested_for_a_new_span_and_the_word_under_the_pointer_stays(editor):
    editor.label_on("glass").click()
    editor.click("Reject")
    roles = editor.captions.filter(has_text="Theme")
    expect(roles).to_have_count(1)
    held = []
    editor.page.route("**/suggestions/?*", lambda route: held.append(route), times=1)
    with editor.page.expect_request("**/suggestions/?*"):
        editor.mark("the glass", "m")
    before = editor.ends_of("slowly")[0]
    editor.page.mouse.move(*before)
    held[0].continue_()
    expect(roles).to_have_count(2)
    assert editor.ends_of("slowly")[0] == pytest.approx(before, abs=1)
    editor.click("Accept all")
    assert ("Theme2", "warm", "the glass") in editor.links()


def test_the_picker_puts_the_models_type_first(editor):
    editor.select("warm")
    expect(editor.picker.get_by_role("option").first).to_contain_text("Heat")
    editor.press("Enter")
    assert editor.spans() == [("Heat", "warm")]


def test_the_next_document_opens_with_its_suggestions_in_hand(page, project):
    def is_next_and_ready(response):
        found = f"/documents/{project.ids[9]}/" in response.url and response.json()
        return found and found.get("suggestions", found)["state"] == "ready"

    with page.expect_response(is_next_and_ready, timeout=90_000):
        editor = Editor(page).open(f"{project.url}documents/{project.ids[8]}/")
    page.route("**/api/**", lambda route: route.abort())
    editor.press("Alt+ArrowRight")
    expect(editor.drawn(project.ids[9]).suggested_labels.first).to_be_visible()


def test_an_open_editor_notices_a_new_version(page, site, project, toy_model):
    page.clock.install()
    editor = Editor(page).open(project.urls.pop())
    expect(editor.suggested_labels.first).to_be_visible(timeout=90_000)
    editor.press(".", "Delete")
    expect(page.locator("#rejected-button")).to_have_text("1 rejected")
    shown = editor.suggested_labels.count()
    page.mouse.move(*centre(editor.label_on("glass")))
    site.call("add_version", project.id, toy_model)
    page.clock.fast_forward(20_000)
    expect(editor.toast).to_contain_text("model 2, which is now live")
    expect(editor.suggested_labels).to_have_count(shown)

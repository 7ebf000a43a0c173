"""Two annotators and a reviewer, from invitation to exported gold, in real browsers."""

import pytest
from playwright.sync_api import expect

from mlcore.annotations import Attribute, Event, anchors_of, spans_of
from mlcore.documents import Document
from mlcore.formats import read_corpus
from mlcore.links import links_of
from tests.browser.editor.driver import Editor
from tests.browser.editor.samples import SCHEMA
from tests.site import PASSWORD

TEXT = "Heat zinc oxide and iron in the furnace. Annealing gives a thin film on glass."


@pytest.fixture
def join(browser, page):
    """Someone who is invited on the Members page, in a browser of their own."""
    contexts, errors = [], []

    def invited(project, name, role):
        page.goto(f"{project.url}members/")
        page.get_by_label("Role to invite as").select_option(role)
        page.get_by_role("button", name="Make a link").click()
        link = page.get_by_label(f"Link for the role {role}").last.input_value()
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 900}))
        contexts[-1].on("weberror", lambda error: errors.append(error.error.stack))
        theirs = contexts[-1].new_page()
        theirs.goto(link)
        theirs.get_by_label("Username").fill(name)
        theirs.get_by_label("Password", exact=True).fill(PASSWORD)
        theirs.get_by_label("Password confirmation").fill(PASSWORD)
        theirs.get_by_role("button", name="Create account and join").click()
        return Editor(theirs)

    yield invited
    for context in contexts:
        context.close()
    assert errors == []


def follow(editor, name):
    editor.page.get_by_role("link", name=name, exact=True).click()


def say(editor, key, words):
    editor.press(key)
    editor.dialog.get_by_role("textbox").fill(words)
    editor.press("Enter")
    expect(editor.dialog).to_be_hidden()


def annotate(editor, spans, phase):
    follow(editor, "Annotate next")
    editor.drawn()
    for words, key in spans:
        editor.mark(words, key)
    editor.link("Heat", spans[1][0], "t")
    editor.label_on("iron").click()
    editor.press("Shift+D")
    editor.page.get_by_label("Phase").select_option(phase)
    editor.press("Escape")


def finish(editor, following):
    editor.click("Done")
    expect(editor.page.get_by_role("heading", name=following)).to_be_visible()


def test_the_exported_gold_holds_exactly_the_reviewers_decisions(
    site, page, join, tmp_path, axe_violations
):
    texts = [Document("first", TEXT), Document("second", "Iron rusts."), Document("third", "?")]
    project = site.add_project(texts, SCHEMA)
    page.goto(f"{project.url}settings/")
    page.get_by_label("Annotators for each document").fill("2")
    page.get_by_role("button", name="Save how work is shared").click()
    one, two = (join(project, name, "annotator") for name in ("one", "two"))
    reviewer = join(project, "judge", "reviewer")

    both = [("iron", "m"), ("glass", "m")]
    annotate(one, [("Heat", "a"), ("zinc oxide", "m"), *both, ("furnace", "d")], "solid")
    one.mark("Annealing", "p")
    one.mark("thin film", "m")
    one.link("iron", "glass", "p")
    annotate(two, [("Heat", "a"), ("zinc", "m"), *both, ("furnace", "m")], "gas")
    two.link("glass", "iron", "p")
    for person in (one, two):
        finish(person, "second")
        person.mark("Iron", "m")
        finish(person, "third")
    say(one, "Shift+K", "Not a text")
    expect(one.toast).to_contain_text("third is skipped")
    say(two, "Shift+Q", "Is anything to mark?")
    expect(two.page.get_by_role("list", name="Comments")).to_contain_text("Is anything to mark?")

    follow(reviewer, "Review")
    asked = reviewer.page.get_by_role("region", name="Questions, skips and flags")
    expect(asked).to_contain_text("Not a text")
    reviewer.click("Approve 1 with full agreement")
    follow(reviewer, "Review next")
    said = reviewer.drawn().page.get_by_role("region", name="Who said what")

    def decide(shown, *keys):
        for words in shown:
            expect(said).to_contain_text(words)
        reviewer.press(*keys)

    reviewer.press(".")
    decide(["Boundary differs", "oneMaterialzinc oxide", "twoMaterialzinc"], "Enter")
    decide(["All agree", "one, twoThemeHeat → zinc oxide"], "Enter")
    assert axe_violations(reviewer.page) == []
    decide(["Value differs"])
    said.get_by_role("button", name="two").click()
    decide(["Type differs", "furnace"], "p")
    decide(["Presence differs", "Annealing", "twoNothing here"], "Delete")
    decide(["Presence differs", "thin film"])
    say(reviewer, "Shift+K", "Why is this a material?")
    expect(reviewer.toast).to_contain_text("first is sent back")

    one.page.goto(project.url)
    expect(one.page.get_by_role("region", name="For you")).to_contain_text("Why is this")
    follow(one, "Annotate next")
    expect(one.drawn().label_on("thin film")).to_contain_text("!")
    one.label_on("thin film").click()
    one.press("Shift+ArrowRight", "Shift+ArrowRight", "Control+Enter")
    expect(one.toast).to_contain_text("first is done")

    reviewer.page.goto(f"{project.url}review/next/")
    reviewer.drawn().press(".")
    decide(["Presence differs", "thin film on glass"], "Enter")
    decide(["Direction differs"])
    said.get_by_role("button", name="one").click()
    expect(reviewer.page.locator("#suggestion-status")).to_have_text("Nothing to decide")
    reviewer.click("Approve")
    expect(reviewer.toast).to_contain_text("first is approved")

    reviewer.page.goto(f"{project.url}export/")
    reviewer.click("Export")
    with reviewer.page.expect_download() as download:
        follow(reviewer, "Download")
    download.value.save_as(tmp_path / "gold.zip")
    first, second = read_corpus([tmp_path / "gold.zip"]).documents
    assert [(span.type, span.quote(second.text)) for span in second.items] == [("Material", "Iron")]
    words = {key: span.quote(TEXT) for key, span in anchors_of(first.items).items()}
    assert sorted((span.type, words[span.id]) for span in spans_of(first.items)) == [
        ("Action", "Heat"),
        ("Material", "glass"),
        ("Material", "iron"),
        ("Material", "thin film on glass"),
        ("Material", "zinc oxide"),
        ("Process", "furnace"),
    ]
    links = links_of(first.items, SCHEMA)
    assert sorted((k.type.name, words[k.source.id], words[k.target.id]) for k in links) == [
        ("Part-of", "iron", "glass"),
        ("Theme", "Heat", "zinc oxide"),
    ]
    details = [(words[i.target], i.value) for i in first.items if isinstance(i, Attribute)]
    assert details == [("iron", "gas")]
    assert sum(isinstance(item, Event) for item in first.items) == 1 and len(first.items) == 9

    pages = ["", "review/", "agreement/", "dashboard/", "search/?phrase=iron", "members/"]
    pages += ["search/consistency/", "search/phrase/?phrase=iron&to=Device", "documents/deleted/"]
    document = f"documents/{project.ids[0]}/"
    for end in (*pages, "schema/spans/?name=Device", f"{document}text/", f"{document}history/"):
        page.goto(project.url + end)
        expect(page.get_by_role("progressbar")).to_be_hidden()
        assert axe_violations(page) == [], end
    page.get_by_role("row", name="Added Process “Annealing”").get_by_role("link").click()
    past = Editor(page).drawn()
    expect(past.labels).to_have_count(6)
    past.labels.first.click()
    past.press("Delete")
    expect(past.toast).to_contain_text("Nothing can be changed")

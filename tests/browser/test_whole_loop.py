"""From first start to an export, in a real browser with real workers."""

import re
import shutil

from playwright.sync_api import expect

from mlcore.annotations import Relation, spans_of
from mlcore.formats import read_corpus
from tests.browser.editor.driver import Editor
from tests.site import ADMIN, PASSWORD, ROOT, wait_for

DEMO = ROOT / "annotator/demo"
TEXT = (
    "Copper is used for wires. Graphene is grown by laser ablation. We like Tuesdays and weekdays."
)
TRAINING_MS = 180_000


def go_to(page, tab):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=tab).click()


def train(page, button, version):
    go_to(page, "Models")
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    live = page.get_by_role("region", name="The live version")
    expect(live).to_contain_text(f"Version {version}", timeout=TRAINING_MS)
    live.get_by_role("link", name="Scores and errors").click()
    scores = page.get_by_role("region", name="Scores")
    expect(scores.get_by_role("row", name=re.compile(r"Material( [\d.]+){4}"))).to_be_visible()


def test_decisions_made_in_the_editor_are_exactly_what_is_exported(new_site, visitor, tmp_path):
    page, editor = visitor, Editor(visitor)
    new_site.start()
    page.goto(wait_for(lambda: re.search(r"http\S+/setup/\S+", new_site.log.read_text()))[0])
    page.get_by_label("Username").fill(ADMIN)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()

    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Keyphrases")
    page.get_by_label("ScienceIE").check()
    page.get_by_role("button", name="Create project").click()
    shutil.copytree(DEMO / "labelled", tmp_path / "corpus/labelled")
    (tmp_path / "corpus/a.txt").write_text(TEXT)
    shutil.copy(DEMO / "to-try/gas-sensors.txt", tmp_path / "corpus/b.txt")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "corpus")
    page.get_by_label("Finished work").check(timeout=60_000)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("34 new documents; 32 with new gold")).to_be_visible(timeout=60_000)
    train(page, "Train", 1)

    go_to(page, "Documents")
    page.get_by_role("link", name="Annotate next").click()
    expect(editor.drawn().suggested_labels.first).to_contain_text(re.compile(r"\d"), timeout=60_000)
    accepted, corrected, rejected = (
        editor.label_on(words).get_attribute("data-span")
        for words in ("Copper", "laser ablation", "Graphene")
    )
    editor.label(accepted).click()
    editor.click("Accept")
    editor.label(corrected).click()
    editor.press("t")
    editor.label(rejected).click()
    editor.click("Reject")
    editor.mark("Tuesdays", "p")
    editor.mark("weekdays", "p")
    editor.link("Tuesdays", "weekdays", "h")
    saved = editor.state()["entries"]
    drawn = editor.labels.all_inner_texts()

    page.reload()
    expect(editor.drawn().labels).to_have_text(drawn, use_inner_text=True)
    assert editor.state()["entries"] == saved
    decisions = {
        e["id"]: (e.get("origin") if e["kind"] == "span" else e["kind"], e.get("model"))
        for e in saved
    }
    assert [decisions[key] for key in (accepted, corrected, rejected)] == [
        ("accepted", 1),
        ("corrected", 1),
        ("rejection", 1),
    ]
    undecided = editor.suggested_labels.count()
    editor.click("Done")
    if undecided:
        editor.dialog.get_by_role("button", name="Finish without them").click()
    expect(page.get_by_role("heading", name="b", exact=True)).to_be_visible()
    second = page.url

    page.get_by_role("link", name="Keyphrases").click()
    go_to(page, "Models")
    for decision in ("accepted", "corrected", "rejected"):
        expect(page.get_by_text(re.compile(rf"^[1-9]\d% {decision}$"))).to_be_visible()
    train(page, "Retrain", 2)
    expect(page.get_by_text("33 documents")).to_be_visible()
    expect(editor.open(second).suggested_labels.first).to_be_visible(timeout=60_000)
    assert {item["model"] for item in editor.state()["suggestions"]["items"]} == {2}

    page.get_by_role("link", name="Keyphrases").click()
    go_to(page, "Export")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    download.value.save_as(tmp_path / "gold.zip")
    exported = {d.name: d for d in read_corpus([tmp_path / "gold.zip"]).documents}
    document = exported.pop("a")
    assert list(exported.values()) == [
        d for d in read_corpus([tmp_path / "corpus"]).documents if d.items
    ]
    words = {span.id: span.quote(TEXT) for span in spans_of(document.items)}
    assert sorted(
        (item.type, words[item.source], words[item.target])
        if isinstance(item, Relation)
        else (item.type, words[item.id])
        for item in document.items
    ) == [
        ("Hyponym-of", "Tuesdays", "weekdays"),
        ("Material", "Copper"),
        ("Process", "Tuesdays"),
        ("Process", "weekdays"),
        ("Task", "laser ablation"),
    ]

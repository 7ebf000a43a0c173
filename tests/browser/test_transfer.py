"""The import and export pages, in a real browser with a real worker."""

import zipfile

from playwright.sync_api import expect

from mlcore.formats import read_corpus
from mlcore.schema_templates import TEMPLATES
from tests.browser.editor.driver import Editor, centre


def drop(page, *paths):
    """As from a file manager: only the browser itself can give a page a folder."""
    x, y = centre(page.locator("#drop"))
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})


def test_a_dropped_folder_is_previewed_imported_flagged_and_exported(
    site, page, axe_violations, tmp_path
):
    files = {f"many/{n}.txt": f"Text {n}." for n in range(120)} | {
        "a/zinc.txt": "Zinc melts.",
        "a/zinc.ann": "T1\tMaterial 0 4\tZinc\nT2\tStep 5 10\tmelts\n"
        "R1\tHyponym-of Arg1:T1 Arg2:T2",
        "a/bad.txt": "Tin",
        "a/bad.ann": "T1\tMaterial 0 3\tLead",
    }
    for name, content in files.items():
        (path := tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    project = site.add_project([], TEMPLATES["scienceie"].schema)
    page.goto(project.url + "import/")
    drop(page, tmp_path / "corpus")
    expect(page.get_by_role("heading", name="121 documents")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("row", name="Error a/bad.ann 1 T1 quotes “Lead”")).to_be_visible()
    expect(page.get_by_role("row", name="a/zinc.ann 3 R1 arrives, but breaks")).to_be_visible()
    assert axe_violations(page) == []
    page.get_by_label("Finished work").check()
    page.get_by_label("Leave out what has errors").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("121 new documents; 1 with new gold. New types: Step.")).to_be_visible()
    page.get_by_role("link", name="See the documents").click()
    page.get_by_role("link", name="a/zinc").click()
    expect(Editor(page).drawn().captions).to_contain_text("!")

    page.goto(project.url + "export/")
    expect(page.locator("#plan")).to_contain_text("Left out, as not gold: 120 documents.")
    page.get_by_label("as texts alone").check()
    page.get_by_label("Folder").select_option("many")
    expect(page.locator("#plan")).to_contain_text("120 documents will be written.")
    page.get_by_label("Split into").check()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    expect(page.get_by_text("120 documents (96 train, 12 dev, 12 test)")).to_be_visible()
    expect(page.get_by_label("Folder")).to_have_value("many")
    download.value.save_as(tmp_path / "out.zip")
    names = [document.name for document in read_corpus([tmp_path / "out.zip"]).documents]
    assert sum(name.startswith("dev/many/") for name in names) == 12


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(site, page, tmp_path):
    with (tmp_path / "large.txt").open("wb") as large:
        large.truncate(501 * 2**20)
    with zipfile.ZipFile(tmp_path / "small.zip", "w") as archive:
        archive.writestr("papers.csv", "title,year\nZinc melts at a low heat,2020")
    page.goto(site.add_project([]).url + "import/")
    page.get_by_label("Choose files").set_input_files(tmp_path / "large.txt")
    expect(page.get_by_role("alert")).to_contain_text("over 500 MB")
    page.get_by_label("Choose files").set_input_files(tmp_path / "small.zip")
    expect(page.get_by_text("Zinc melts at a low heat")).to_be_visible(timeout=60_000)

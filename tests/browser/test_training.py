"""The Models page with a real worker, on a site that cannot reach the hub."""

import re

from playwright.sync_api import expect

from mlcore.formats import read_corpus
from tests.site import ADMIN, PASSWORD, ROOT, free_port


def test_without_the_encoder_the_page_says_so_and_classic_trains(new_site, visitor, tmp_path):
    page, demo = visitor, read_corpus([ROOT / "annotator/demo/labelled"])
    closed = f"http://127.0.0.1:{free_port()}"
    new_site.environment |= {"HF_ENDPOINT": closed, "HF_HOME": str(tmp_path / "hub")}
    new_site.add_user()
    project = new_site.add_project(demo.documents[:12], demo.schema)
    page.goto(f"{new_site.start().url}/projects/{project.id}/models/")
    page.get_by_label("Username").fill(ADMIN)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")

    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("could not be downloaded")).to_be_visible(timeout=90_000)
    page.get_by_role("button", name="Train with classic instead").click()
    expect(page.get_by_role("radio", name="classic")).to_be_checked()
    page.get_by_text("Advanced: the papers’ systems").click()
    page.get_by_label("Retrain after").fill("25")
    expect(page.get_by_role("img", name="the latest loss")).to_be_visible(timeout=120_000)
    live = page.get_by_role("region", name="The live version")
    expect(live).to_contain_text("Version 1", timeout=120_000)
    expect(page.get_by_label("Retrain after")).to_be_focused()
    expect(page.get_by_label("Retrain after")).to_have_value("25")
    expect(page.get_by_label("Network input")).to_be_visible()

    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("Nothing was trained")).to_be_visible()
    page.get_by_role("button", name="Train anyway").click()
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()

    live.get_by_role("link", name="Scores and errors").click()
    page.get_by_role("link", name="All errors").first.click()
    page.locator("a.place").first.click()
    expect(page).to_have_url(re.compile(r"/documents/\d+/review/#at=\d+-\d+$"))

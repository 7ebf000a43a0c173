"""What a newcomer meets: from the printed link to a suggestion."""

import re

from playwright.sync_api import expect

from tests.browser.editor.driver import Editor
from tests.site import ADMIN, PASSWORD, wait_for


def test_the_demo_suggests_after_three_clicks_without_waiting_for_a_model(new_site, visitor):
    page = visitor
    new_site.start("--no-workers")
    # Opening the printed link is the first click.
    page.goto(wait_for(lambda: re.search(r"http\S+/setup/\S+", new_site.log.read_text()))[0])
    expect(page.get_by_label("Username")).to_be_focused()
    for answer in (ADMIN, PASSWORD, PASSWORD):
        page.keyboard.type(answer)
        page.keyboard.press("Tab")
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("button", name="Open the demo").click()
    expect(Editor(page).drawn().suggested_labels.first).to_be_visible()

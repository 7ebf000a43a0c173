"""The tokens page, and the API's browsable docs."""

import requests
from playwright.sync_api import expect


def test_a_token_is_made_used_and_revoked(page, site, axe_violations):
    page.goto(f"{site.url}/tokens/")
    page.get_by_label("What it is for").fill("Nightly export")
    page.get_by_role("button", name="Make token").click()
    headers = {
        "Authorization": f"Bearer {page.get_by_role('textbox', name='New token').input_value()}"
    }
    assert requests.get(f"{site.url}/api/v1/me/", headers=headers).status_code == 200
    assert axe_violations(page) == []
    page.get_by_role("button", name="Revoke Nightly export").click()
    expect(page.get_by_role("status")).to_have_text("Nightly export is revoked.")
    assert requests.get(f"{site.url}/api/v1/me/", headers=headers).status_code == 401


def test_the_docs_make_a_call_with_the_login_and_fetch_nothing_from_elsewhere(page, site):
    addresses, complaints = [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    page.goto(f"{site.url}/api/docs/")
    page.get_by_text("Create a project", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea").fill('{"name": "Made in the docs"}')
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"role": "admin"')
    assert [url for url in addresses if not url.startswith((site.url, "data:"))] == []
    assert complaints == []

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site import ADMIN, PASSWORD, ROOT

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    names = (
        os.environ.get("GLOSSATOR_BROWSER", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("Chromium is not on PATH, and GLOSSATOR_BROWSER does not name it")
    # Playwright keeps an event loop open, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def log_in():
    def fill_in_login(page, name=ADMIN):
        """Log in on the login page, which the page must be showing."""
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(lambda url: "/login/" not in url)

    return fill_in_login


@pytest.fixture
def visitor(browser):
    """A page that is not logged in. A script error, or a breach of the policy, fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    errors = []
    context.on("weberror", lambda error: errors.append(error.error.stack))
    context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield context.new_page()
    context.close()
    assert errors == []


@pytest.fixture(scope="session")
def admin_cookies(browser, site, log_in):
    page = browser.new_page()
    page.goto(site.url)
    log_in(page)
    cookies = page.context.cookies()
    page.close()
    return cookies


@pytest.fixture
def page(visitor, admin_cookies):
    """Logged in as the admin. The login is shared: to end it, clear the context's cookies."""
    visitor.context.add_cookies(admin_cookies)
    return visitor


@pytest.fixture(scope="session")
def axe_violations():
    script = ROOT / "node_modules/axe-core/axe.min.js"
    if not script.exists():
        pytest.skip("axe-core is not installed: run `npm ci`")

    def serious_violations(page):
        page.evaluate(script.read_text())
        found = page.evaluate("axe.run().then((result) => result.violations)")
        return [
            (rule["id"], [node["html"][:120] for node in rule["nodes"][:3]])
            for rule in found
            if rule["impact"] in ("serious", "critical")
        ]

    return serious_violations

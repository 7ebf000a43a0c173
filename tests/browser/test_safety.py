"""Markup stays text wherever people can put it, and no page breaks the security policy."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from mlcore.annotations import Attribute, Note, Relation, Span
from mlcore.documents import Document
from mlcore.schema import AttributeType, RelationType, Schema, SpanType
from tests.browser.editor.driver import Editor
from tests.site import wait_for


def markup(place):
    """It leaves an attribute or a script, and makes an element that no page has."""
    return f"{place}\"'></script><samp>{place}</samp>"


TYPE, LINK, DETAIL = map(markup, ("Type", "Link", "Detail"))
TEXT = f"Zinc and iron. {markup('text')}"
SCHEMA = Schema(
    spans=(SpanType(name=TYPE, key="m", colour="#00ccff"), SpanType(name="Plain", key="p")),
    relations=(RelationType(name=LINK),),
    attributes=(AttributeType(name=DETAIL, values=(markup("value"),)),),
)
ITEMS = (
    Span(id="T1", type=TYPE, fragments=((0, 4),)),
    Span(id="T2", type=TYPE, fragments=((15, len(TEXT)),)),
    Relation(id="R1", type=LINK, source="T1", target="T2"),
    Attribute(id="A1", type=DETAIL, target="T1", value=markup("value")),
    Note(id="N1", type="Note", target="T1", text=markup("note")),
)
REPORT = "addEventListener('securitypolicyviolation', (e) => refused(e.effectiveDirective))"


def watched(page):
    found = []
    page.expose_function("refused", lambda directive: found.append((directive, page.url)))
    page.add_init_script(REPORT)
    return found


@pytest.fixture
def refusals(site, page):
    """Also, every request must go to the site."""
    found, elsewhere = watched(page), []
    page.on("request", lambda one: one.url.startswith(site.url) or elsewhere.append(one.url))
    yield found
    assert found == [] and elsewhere == []


def shows(page, *places):
    for place in places:
        expect(page.locator("body")).to_contain_text(markup(place))
    assert page.locator("samp").count() == 0, page.url


def visit(page, url, *places):
    answer = page.goto(url)
    assert answer.ok and "default-src 'none'" in answer.headers["content-security-policy"], url
    expect(page.locator(".job progress")).to_have_count(0)
    shows(page, *places)


def test_the_policy_stops_inline_scripts_and_styles(site, browser):
    page = browser.new_page()
    refusals = watched(page)
    page.goto(site.url)
    page.evaluate("""() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" }));
      document.body.setAttribute("style", "display: none");
    }""")
    wait_for(lambda: page.evaluate("0") or len(refusals) == 2, seconds=15)
    assert page.evaluate("[window.ran, document.body.checkVisibility()]") == [None, True]
    assert sorted(directive for directive, _ in refusals) == ["script-src-elem", "style-src-attr"]
    page.close()


def test_markup_is_text_in_the_editor_and_on_every_page(site, page, refusals):
    meta = {markup("key"): markup("meta")}
    documents = [Document(markup("name"), TEXT, ITEMS, meta=meta), Document("open", f"{TEXT}!")]
    guidelines = f"{markup('guide')} [link](javascript:alert(1)) ![image](/icon.png)"
    project = site.add_project(documents, SCHEMA, guidelines=guidelines)
    page.goto(f"{project.url}settings/")
    page.get_by_label("Name", exact=True).fill(markup("project"))
    page.get_by_label("Name", exact=True).press("Enter")
    page.get_by_role("status").wait_for()
    page.get_by_label("Annotators for each document").fill("2")
    page.get_by_role("button", name="Save how work is shared").click()

    editor = Editor(page).open(project.urls[0])
    editor.click("Guidelines")
    shows(page, "name", "text", "guide", "project", "Type")
    assert page.locator("#guidelines :is(a[href^=javascript], img)").count() == 0
    editor.click("Annotations")
    shows(page, "Link")
    editor.label("T1").click()
    editor.press("Shift+D")
    expect(page.locator("#details textarea")).to_have_value(markup("note"))
    shows(page, "Detail", "value")
    editor.open(project.urls[1]).select("iron")
    expect(editor.picker).to_contain_text(TYPE)
    editor.press("m", "Shift+Q")
    editor.dialog.get_by_role("textbox").fill(markup("comment"))
    editor.press("Enter")
    shows(page, "comment")
    editor.press("?")
    shows(page)
    editor.press("Escape")
    editor.click("Done")
    with page.expect_response("**/finish/"):
        editor.click("Finish without them")

    page.goto(f"{project.url}import/")
    upload = {"name": "<samp>file.txt", "mimeType": "text/plain", "buffer": TEXT.encode()}
    page.locator("[name=files]").first.set_input_files(upload)
    expect(page.locator("main")).to_contain_text("samp>file")
    shows(page, "text")

    first, second = (f"documents/{pk}/" for pk in project.ids)
    pages = {
        "": ["name", "meta"],
        "review/": ["comment"],
        "dashboard/": ["Type", "Link"],
        "schema/": ["Type", "Link", "Detail"],
        f"schema/spans/?name={quote(TYPE)}": ["Type"],
        "search/?phrase=Zinc": ["Type", "name"],
        f"search/?phrase={quote(markup('text'))}": ["name"],
        f"search/phrase/?phrase=Zinc&to={quote(TYPE)}": [],
        f"{first}history/": ["name"],
        f"{first}text/": ["name"],
        f"{second}history/": ["comment", "Type"],
        f"{second}review/": ["text"],
    }
    others = ["agreement/", "search/consistency/", "schema/relations/", "schema/attributes/"]
    others += ["schema/terms/", "members/", "export/", "settings/", "documents/deleted/", "models/"]
    for end, places in (pages | dict.fromkeys(others, ())).items():
        visit(page, project.url + end, "project", *places)
    for path in ("/", "/operations/"):
        visit(page, site.url + path, "project")
    for path in ("/password/", "/login/", "/projects/new/"):
        visit(page, site.url + path)


def test_bars_have_their_sizes_under_the_policy(site, page, refusals, axe_violations):
    project = site.add_project([], Schema(spans=(SpanType(name="Material"), SpanType(name="Task"))))
    site.call("add_versions", project.id)
    for end in ("models/2/errors/", "models/mistakes/", "models/2/", "dashboard/", "models/"):
        visit(page, project.url + end)
    widths = [bar.bounding_box()["width"] for bar in page.locator(".shares i").all()]
    accepted, corrected, rejected = filter(None, widths[: len(widths) // 3])
    assert (accepted / rejected, corrected / rejected) == pytest.approx((5, 2), 0.05)
    visit(page, f"{site.url}/operations/")
    assert axe_violations(page) == []

import pytest

from mlcore.documents import Document
from mlcore.schema_templates import TEMPLATES

PROJECT_PAGES = [
    "",
    "schema/",
    "schema/spans/",
    "schema/relations/?name=Hyponym-of",
    "schema/attributes/",
]
PROJECT_PAGES += ["models/", "models/mistakes/", "import/", "export/", "members/", "settings/"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_a_serious_violation(site, page, axe_violations, scheme):
    documents = [Document(f"note-{n}", "Zinc melts.", () if n < 3 else None) for n in range(60)]
    project = site.add_project(documents, TEMPLATES["scienceie"].schema)
    trained = site.add_project([], TEMPLATES["scienceie"].schema)
    site.call("add_versions", trained.id)
    page.emulate_media(color_scheme=scheme)
    page.goto(project.url + "export/")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("link", name="Download").wait_for()
    urls = [
        site.url + path for path in ("/", "/login/", "/password/", "/projects/new/", "/nowhere/")
    ]
    urls += [f"{trained.url}models/{end}" for end in ("", "2/", "2/errors/", "mistakes/")]
    for url in urls + [project.url + path for path in PROJECT_PAGES]:
        page.goto(url)
        assert axe_violations(page) == [], url

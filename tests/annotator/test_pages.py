import json
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotator.models import Project
from annotator.services import importing, projects, site
from mlcore.documents import Document
from mlcore.formats import Corpus
from mlcore.schema import Ends

PASSWORD = "quench-and-temper"
NO_ROWS = {"form-TOTAL_FORMS": 0, "form-INITIAL_FORMS": 0}


def schema_of(project):
    return Project.objects.get(pk=project.pk).schema


def test_the_setup_link_makes_one_admin_and_then_no_more(db):
    link = f"/setup/{site.setup_token()}/"
    form = {"password1": PASSWORD, "password2": PASSWORD}
    assert Client().post("/setup/guess/", form | {"username": "guesser"}).status_code == 404
    for name in ("first", "second"):
        Client().post(link, form | {"username": name})
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_the_document_list_is_paged_and_filtered_in_a_fixed_number_of_queries(
    project, annotator, django_assert_max_num_queries
):
    importing.import_corpus(
        project, Corpus([Document(f"sample-{n:02}", "Text.") for n in range(60)])
    )
    url = project.get_absolute_url()
    with django_assert_max_num_queries(12):
        assert len(annotator.get(url).context["page"]) == 50
    assert len(annotator.get(url, {"page": 2}).context["page"]) == 13
    assert [d.name for d in annotator.get(url, {"status": "gold"}).context["page"]] == ["tin"]
    assert [d.name for d in annotator.get(url, {"name": "ZIN"}).context["page"]] == ["zinc"]


def test_markup_in_texts_names_and_guidelines_stays_text(project, admin):
    markup = "</script><img src=x onerror=alert(1)>"
    projects.describe(project, markup, f"**Bold** {markup} [link](javascript:alert(1))")
    importing.import_corpus(project, Corpus([Document(markup, markup)]))
    editor = admin.get(project.documents.get(name=markup).get_absolute_url()).text
    for page in (editor, admin.get("/").text, admin.get(project.get_absolute_url()).text):
        assert "<img src=x" not in page and 'href="javascript' not in page
    assert "<strong>Bold</strong>" in editor
    assert (
        json.loads(re.search(r'id="boot">(.*?)</script>', editor, re.S)[1])["document"]["text"]
        == markup
    )


def test_a_relation_type_is_added_with_its_allowed_arguments(project, admin):
    form = {"name": "Uses", "colour": "#112233", "key": "U", **NO_ROWS, "form-TOTAL_FORMS": 2}
    rule = {"form-0-sources": ["Process", "Task"], "form-0-targets": ["Material"]}
    admin.post(f"/projects/{project.pk}/schema/relations/", form | rule)
    uses = schema_of(project).relation_type("Uses")
    assert (uses.colour, uses.key) == ("#112233", "u")
    assert uses.allowed == (Ends(sources=("Process", "Task"), targets=("Material",)),)


@pytest.mark.parametrize(
    ("query", "form", "message"),
    [
        ("spans/", {"name": "Thin film"}, "cannot hold a space"),
        ("spans/", {"name": "Task"}, "already a type called Task"),
        ("spans/", {"name": "Metal", "key": "m"}, "taken by Material"),
        ("spans/?name=Task", {"remove": ""}, "Hyponym-of names Task"),
    ],
)
def test_a_change_that_would_break_the_schema_is_refused(project, admin, query, form, message):
    page = admin.post(
        f"/projects/{project.pk}/schema/{query}", {"colour": "#112233", **NO_ROWS, **form}
    )
    assert message in page.text
    assert schema_of(project) == project.schema


def test_only_a_type_that_nobody_uses_can_be_removed(project, admin):
    url = f"/projects/{project.pk}/schema"
    for query in ("relations/?name=Hyponym-of", "relations/?name=Synonym-of", "spans/?name=Task"):
        admin.post(f"{url}/{query}", {"remove": "", **NO_ROWS})
    assert (
        "Material is used in tin"
        in admin.post(f"{url}/spans/?name=Material", {"remove": "", **NO_ROWS}).text
    )
    assert schema_of(project).type_names() == {"Material", "Process"}


def test_an_admin_adds_accounts_but_cannot_set_the_password_of_one_that_exists(
    project, admin, outsider
):
    url = f"/projects/{project.pk}/members/"
    admin.post(url, {"username": "newcomer", "password": PASSWORD, "role": "reviewer"})
    assert Client().login(username="newcomer", password=PASSWORD)
    admin.post(url, {"username": "outsider", "password": PASSWORD, "role": "annotator"})
    assert not Client().login(username="outsider", password=PASSWORD)
    admin.post(url, {"username": "Outsider", "role": "annotator"})
    assert outsider.get(project.get_absolute_url()).status_code == 200


def test_the_last_admin_stays(project, admin):
    admin.post(f"/projects/{project.pk}/members/{admin.user.pk}/", {"remove": ""})
    assert project.memberships.get(user=admin.user).role == "admin"


def test_with_too_little_gold_the_models_page_says_how_much_is_needed(project, admin):
    assert "finish 9 more" in admin.post(f"/projects/{project.pk}/models/", follow=True).text
    assert not project.jobs.exists()


def test_an_upload_past_the_limit_is_refused_unread(project, admin, settings):
    settings.MAX_UPLOAD_BYTES = 100
    assert admin.post(f"/projects/{project.pk}/import/", {"becomes": "x" * 200}).status_code == 413


def test_names_are_found_in_any_letter_case_beyond_ascii(project, admin):
    projects.describe(project, "Métaux", "")
    assert projects.find("ME\u0301TAUX") == project
    importing.import_corpus(project, Corpus([Document("étude (1)", "Text.")]))
    page = admin.get(project.get_absolute_url(), {"name": "ÉTUDE ("}).context["page"]
    assert [document.name for document in page] == ["étude (1)"]


def test_an_unused_type_can_be_removed_though_another_kind_has_its_name(project, admin):
    url = f"/projects/{project.pk}/schema/relations/"
    admin.post(url, {"name": "Material", "colour": "#112233", **NO_ROWS})
    assert schema_of(project).relation_type("Material")
    admin.post(f"{url}?name=Material", {"remove": "", **NO_ROWS})
    assert schema_of(project) == project.schema


def test_a_job_s_badge_follows_it_from_the_queue(project, admin):
    url = f"/projects/{project.pk}/agreement/"
    job = admin.get(url).context["job"]
    project.jobs.update(state="running")
    news = admin.get(url, headers={"HX-Request": "true"}).text
    assert f'id="state-{job.pk}"' in admin.get(url).text
    assert re.search(rf'id="state-{job.pk}"[^>]*hx-swap-oob="true">Running', news)

"""Every page and method, tried as each role. A URL that is not listed here fails the test."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from annotator.models import Job
from annotator.services import accounts, jobs
from tests.annotator.conftest import Person
from tests.annotator.made_versions import add_gold, made_version
from workers import runner

ORDER = ["visitor", "outsider", "annotator", "reviewer", "admin", "site admin"]
METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
READ, WRITE, BOTH = ("GET",), ("POST",), ("GET", "POST")


def under(prefix, table):
    return {
        prefix + end: (role, methods)
        for role, groups in table.items()
        for methods, ends in groups.items()
        for end in ends
    }


# The least role for each URL, and the methods that serve that role.
LEAST_ROLE = under(
    "",
    {
        "visitor": {
            BOTH: [
                "login/",
                "setup/<slug:token>/",
                "join/<int:invitation_id>/<slug:token>/",
                "reset/<uidb64>/<token>/",
            ],
            READ: ["healthz"],
        },
        "outsider": {READ: [""], BOTH: ["password/"], WRITE: ["logout/"]},
        "site admin": {
            READ: ["operations/"],
            BOTH: ["projects/new/"],
            WRITE: [
                "projects/demo/",
                "operations/jobs/<int:job_id>/retry/",
                "operations/jobs/<int:job_id>/cancel/",
            ],
        },
    },
)
LEAST_ROLE |= under(
    "projects/<int:project_id>/documents/<int:document_id>/",
    {
        "annotator": {READ: ["", "history/"]},
        # The set is the gold.
        "reviewer": {READ: ["review/"], BOTH: ["history/<int:set_id>/"]},
        "admin": {BOTH: ["text/"]},
    },
)
LEAST_ROLE |= under(
    "projects/<int:project_id>/",
    {
        "annotator": {
            READ: ["", "next/", "schema/", "search/"],
            WRITE: ["comments/<int:comment_id>/"],
        },
        "reviewer": {
            READ: [
                "review/",
                "review/next/",
                "dashboard/",
                "export/<int:job_id>/",
                "jobs/<int:job_id>/list/",
            ],
            BOTH: ["export/", "agreement/", "search/consistency/", "search/phrase/"],
            WRITE: [
                "documents/act/",
                "review/agreed/",
                "search/fixes/<int:fix_id>/",
                "jobs/<int:job_id>/cancel/",
            ],
        },
        "admin": {
            READ: [
                "documents/deleted/",
                "models/progress/",
                "models/<int:number>/",
                "models/<int:number>/errors/",
                "models/<int:number>/download/",
            ],
            BOTH: [
                "schema/terms/",
                "schema/<slug:section>/",
                "members/",
                "import/",
                "import/<int:job_id>/",
                "models/",
                "models/mistakes/",
                "settings/",
            ],
            WRITE: [
                "schema/template/",
                "schema/<slug:section>/rename/",
                "members/invite/",
                "members/<int:user_id>/",
                "models/loop/",
                "models/preannotate/",
                "models/load/",
                "models/mistakes/<int:doubt_id>/",
                "models/<int:number>/activate/",
                "settings/team/",
                "delete/",
                "restore/",
            ],
        },
    },
)


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]
        )


# The API and its tokens have tests of their own.
ROUTES = [
    route
    for route in routes(get_resolver().url_patterns)
    if not route.startswith(("api/", "^api/", "tokens/"))
]


def url_for(route, project, documents, annotator):
    """With all that the route names in place."""
    user, tin = annotator.user, documents.tin
    values = {"project_id": project.pk, "document_id": tin.pk, "set_id": tin.sets.get().pk}
    values |= {"user_id": user.pk, "number": 1, "section": "spans", "token": "used", "uidb64": "x"}
    if "job_id" in route:
        export = jobs.enqueue(project, Job.Kind.EXPORT, {"format": "iob"})
        runner.run(export.pk)
        values["job_id"] = export.pk
        export.refresh_from_db()
        Job.objects.update(result=export.result | {"listing": export.result["file"]})
    if "import/<" in route:
        Job.objects.update(kind=Job.Kind.PREVIEW, state=Job.State.CANCELLED)
    if "<int:number>" in route:
        add_gold(project, range(3))
        made_version(project)
    if route.startswith("join/"):
        return accounts.path_of(accounts.invite(project, "annotator"))
    if route.endswith("restore/"):
        project.removed_at = timezone.now()
        project.save()
    values["doubt_id"] = project.doubts.create(document=tin, revision=1, confidence=1).pk
    values["comment_id"] = project.comments.create(document=tin, author=user, to=user).pk
    values["fix_id"] = project.fixes.create(author=user).pk
    if "doubt_id" not in route:
        project.doubts.all().delete()
    url = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda match: str(values[match[1]]), route)
    return url + ("?name=Task" if "rename" in route else "")


def is_admitted(client, method, url):
    """Whatever the request does is taken back."""
    cookies = client.cookies.copy()
    with transaction.atomic():
        answer = client.generic(method, url, "{}", "application/json")
        transaction.set_rollback(True)
    client.cookies.update(cookies)
    assert answer.status_code < 500
    to_login = "/login/?next=" in answer.get("Location", "")
    return answer.status_code not in (401, 403, 404, 405) and not to_login


def test_the_table_lists_every_url_and_no_other():
    assert sorted(LEAST_ROLE) == sorted(ROUTES)


@pytest.mark.parametrize("route", ROUTES)
def test_a_url_opens_to_its_role_and_those_above_and_by_no_method_to_others(
    route, project, documents, outsider, annotator, reviewer, admin
):
    role, methods = LEAST_ROLE[route]
    url, owner = url_for(route, project, documents, annotator), Person("owner")
    owner.user.is_superuser = True
    owner.user.save()
    for name, client in zip(
        ORDER, [Client(), outsider, annotator, reviewer, admin, owner], strict=True
    ):
        admitted = {method for method in METHODS if is_admitted(client, method, url)}
        if ORDER.index(name) >= ORDER.index(role):
            assert admitted >= set(methods), name
            assert "GET" in methods or "GET" not in admitted, name
        else:
            assert not admitted, name

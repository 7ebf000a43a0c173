"""Every URL, tried as each role. A URL that is not listed here fails the test."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.models import Job
from annotator.services import jobs
from tests.annotator.made_versions import add_gold, made_version
from workers import runner

ORDER = ["visitor", "outsider", "annotator", "reviewer", "admin", "site admin"]
LEAST_ROLE = {
    "login/": "visitor",
    "setup/<slug:token>/": "visitor",
    "": "outsider",
    "password/": "outsider",
    "logout/": "outsider",
    "projects/new/": "site admin",
    "projects/demo/": "site admin",
    "api/v1/projects/<int:project_id>/training/": "admin",
    **{
        f"api/v1/documents/<int:document_id>/{end}": "annotator"
        for end in ("", "suggestions/", "edits/", "finish/")
    },
    **{
        f"projects/<int:project_id>/{end}": role
        for role, ends in {
            "annotator": ["", "next/", "documents/<int:document_id>/", "schema/"],
            "reviewer": [
                "export/",
                "export/<int:job_id>/",
                "jobs/<int:job_id>/cancel/",
                "jobs/<int:job_id>/list/",
            ],
            "admin": [
                "schema/template/",
                "schema/terms/",
                "schema/<slug:section>/",
                "members/",
                "members/<int:user_id>/",
                "import/",
                "import/<int:job_id>/",
                "models/",
                "models/progress/",
                "models/loop/",
                "models/preannotate/",
                "models/load/",
                "models/mistakes/",
                "models/mistakes/<int:doubt_id>/",
                "models/<int:number>/",
                "models/<int:number>/errors/",
                "models/<int:number>/download/",
                "models/<int:number>/activate/",
                "settings/",
            ],
        }.items()
        for end in ends
    },
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]
        )


@pytest.mark.parametrize("route", list(routes(get_resolver().url_patterns)))
def test_a_url_opens_to_its_role_and_those_above(
    route, project, documents, outsider, annotator, reviewer, admin
):
    export = jobs.enqueue(project, Job.Kind.EXPORT, {"format": "iob"})
    runner.run(export.pk)
    if "list" in route:
        export.refresh_from_db()
        Job.objects.update(result={"listing": export.result["file"]})
    if "import/<" in route:
        Job.objects.update(kind=Job.Kind.PREVIEW, state=Job.State.CANCELLED)
    if "<int:number>" in route:
        add_gold(project, range(3))
        made_version(project)
    if "doubt_id" in route:
        project.doubts.create(pk=1, document=documents.tin, revision=1, confidence=1)
    values = {
        "project_id": project.pk,
        "document_id": documents.zinc.pk,
        "job_id": export.pk,
        "user_id": annotator.user.pk,
        "number": 1,
        "doubt_id": 1,
        "section": "spans",
        "token": "used",
    }
    url = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(values[match[1]]), route)
    for rank, client in enumerate([Client(), outsider, annotator, reviewer, admin]):
        answers = [client.get(url), client.post(url, {}, "application/json")]
        admitted = any(
            answer.status_code not in (401, 403, 404, 405)
            and "/login/?next=" not in answer.get("Location", "")
            for answer in answers
        )
        assert admitted == (rank >= ORDER.index(LEAST_ROLE[route])), ORDER[rank]

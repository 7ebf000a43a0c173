"""Every address and method of the API, as each role. One that is not listed here fails."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.services import projects
from tests.annotator.api_scene import Script, set_scene
from tests.annotator.conftest import Person

ORDER = ["outsider", "annotator", "reviewer", "admin", "site admin"]
METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
P, D = "projects/{project_id}/", "documents/{document_id}/"
EDIT = {"batch": "b", "base_revision": 0, "operations": []}


def calls(ids):
    """For each method and address: the least role, and what makes a request that succeeds.

    That is its `body`, `files` or `query`, and any id that it has in place of the usual one.
    """
    reviewed, task = {"document_id": ids.reviewed}, {"query": "name=Task"}
    fix = {"phrase": "Tin", "to": "Task", "places": [f"{ids.gold}:0:3"]}
    return {
        "outsider": {
            "GET me/": {},
            "GET tokens/": {},
            "DELETE tokens/{token_id}/": {},
            "GET choices/": {},
            "GET openapi/": {},
            "GET projects/": {},
            "GET projects/deleted/": {},
        },
        "annotator": {
            f"GET {P}": {},
            f"GET {P}schema/": {},
            f"GET {P}documents/": {},
            f"POST {P}documents/next/": {},
            f"GET {P}comments/": {},
            f"GET {P}search/": {"query": "type=Material"},
            f"GET {D}": {},
            f"GET {D}suggestions/": {},
            f"POST {D}edits/": {"body": EDIT},
            f"POST {D}finish/": {"body": {"revision": 1}, "fits": "annotator"},
            f"POST {D}skip/": {"body": {"text": "Too hard"}},
            f"POST {D}comments/": {"body": {"text": "Why?"}},
            f"POST {D}resolve/": {"body": {"comment": ids.comment}},
            f"GET {D}history/": {},
            f"GET {D}sets/": {},
            f"GET {D}sets/{{set_id}}/": {},
            f"POST {D}sets/{{set_id}}/restore/": {"body": {"revision": 0}},
        },
        "reviewer": {
            f"GET {D}review/": reviewed,
            f"POST {D}review/edits/": reviewed | {"body": EDIT},
            f"POST {D}review/finish/": reviewed | {"body": {"revision": 1}},
            f"POST {D}review/comments/": {"body": {"to": ["annotator"], "text": "Look"}},
            f"POST {D}review/send-back/": reviewed,
            f"GET {P}people/": {},
            f"POST {P}documents/actions/": {"body": {"action": "unassign", "filter": {}}},
            f"GET {P}review/": {},
            f"POST {P}review/approve-agreed/": {},
            f"GET {P}review/comments/": {},
            f"GET {P}places/": {"query": "phrase=tin"},
            f"GET {P}fixes/": {},
            f"POST {P}fixes/": {"body": fix},
            f"POST {P}fixes/{{fix_id}}/undo/": {},
            f"GET {P}dashboard/": {},
            f"GET {P}agreement/": {},
            f"POST {P}agreement/": {},
            f"GET {P}consistency/": {},
            f"POST {P}consistency/": {},
            f"POST {P}exports/": {},
            f"GET {P}exports/plan/": {},
            f"GET {P}exports/{{job_id}}/file/": {},
            f"GET {P}jobs/": {},
            f"GET {P}jobs/{{job_id}}/": {},
            f"POST {P}jobs/{{job_id}}/cancel/": {},
            f"GET {P}jobs/{{job_id}}/problems/": {},
            # No worker runs here, which only those who are let in get to hear.
            f"POST {P}annotate/": {"body": {"texts": ["Tin"]}, "status": 503},
        },
        "admin": {
            f"PATCH {P}": {},
            f"DELETE {P}": {},
            f"POST {P}restore/": {"project_id": ids.gone, "hidden": True},
            f"GET {P}settings/team/": {},
            f"PATCH {P}settings/team/": {},
            f"GET {P}settings/loop/": {},
            f"PATCH {P}settings/loop/": {},
            f"GET {P}members/": {},
            f"POST {P}members/": {"body": {"username": "outsider", "role": "admin"}},
            f"PATCH {P}members/{{user_id}}/": {"body": {"role": "admin"}},
            f"DELETE {P}members/{{user_id}}/": {},
            f"POST {P}members/{{user_id}}/reset-link/": {},
            f"GET {P}invitations/": {},
            f"POST {P}invitations/": {"body": {"role": "admin"}},
            f"DELETE {P}invitations/{{invitation_id}}/": {},
            f"POST {P}schema/template/": {"body": {"template": "semeval2018-task7"}},
            f"POST {P}schema/{{section}}/": {"body": {"name": "Tool"}},
            f"PATCH {P}schema/{{section}}/": task,
            f"DELETE {P}schema/{{section}}/": {"section": "relations", "query": "name=Synonym-of"},
            f"POST {P}schema/{{section}}/rename/": task | {"body": {"to": "Goal"}},
            f"POST {P}schema/{{section}}/retire/": task,
            f"GET {P}terms/": {},
            f"POST {P}terms/": {"files": {"file": ("terms.txt", b"zinc")}},
            f"DELETE {P}terms/": {},
            f"POST {P}imports/": {"files": {"files": ("lead.txt", b"Lead.")}},
            f"POST {P}imports/text/": {"body": {"text": "Lead."}},
            f"POST {P}imports/{{job_id}}/column/": {
                "job_id": ids.preview,
                "body": {"column": "title"},
            },
            f"POST {P}imports/{{job_id}}/run/": {"job_id": ids.preview},
            f"GET {P}documents/deleted/": {},
            f"POST {D}text/": {"body": {"text": "Zinc boils."}},
            f"POST {D}text/restore/": {"document_id": ids.corrected},
            f"GET {P}training/": {},
            f"POST {P}training/": {"body": {"force": True}},
            f"POST {P}preannotate/": {},
            f"GET {P}models/": {},
            f"POST {P}models/": {"files": {"upload": ("model.zip", b"PK")}},
            f"GET {P}models/{{number}}/": {},
            f"GET {P}models/{{number}}/scores/": {"query": "against=2"},
            f"GET {P}models/{{number}}/errors/": {"number": 2},
            f"POST {P}models/{{number}}/activate/": {},
            f"GET {P}models/{{number}}/file/": {},
            f"GET {P}mistakes/": {},
            f"POST {P}mistakes/": {},
            f"PATCH {P}mistakes/{{doubt_id}}/": {"body": {"dismissed": True}},
        },
        "site admin": {"POST projects/": {"body": {"name": "Alloys"}}, "POST projects/demo/": {}},
    }


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:(\w+)>", r"{\1}", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


@pytest.fixture
def ids(project, documents, annotator, teammate, admin):
    return set_scene(project, documents, annotator, teammate, admin)


@pytest.fixture
def scripts(ids, outsider, annotator, reviewer, admin):
    owner = Person("owner")
    owner.user.is_superuser = True
    owner.user.save()
    people = [outsider, annotator, reviewer, admin, owner]
    made = {role: Script(person) for role, person in zip(ORDER, people, strict=True)}
    for script, person in zip(made.values(), people, strict=True):
        script.token_id = person.user.tokens.get().pk
    return made


def attempt(script, call, how, ids):
    """Whatever the request does is taken back."""
    method, route = call.split()
    address = route.format(**vars(ids) | {"token_id": script.token_id} | how)
    with transaction.atomic():
        answer = script.call(
            method, f"/{address}?{how.get('query', '')}", how.get("body"), how.get("files")
        )
        if answer.streaming:
            answer.getvalue()
        transaction.set_rollback(True)
    return answer


def test_the_table_lists_every_address_and_method_and_no_other(ids):
    listed = [call for table in calls(ids).values() for call in table]
    served = [
        f"{method.upper()} {route.removeprefix('api/v1/')}"
        for route, view in routes()
        if route.startswith("api/v1/")
        for method in view.cls.http_method_names
    ]
    assert sorted(listed) == sorted(served)
    pages = [route for route, _ in routes() if re.match(r"\^?(api/(?!v1/)|tokens/)", route)]
    assert pages == [
        "tokens/",
        "tokens/{token_id}/revoke/",
        "api/docs/",
        "api/docs/{name}",
        "^api/",
    ]


def test_a_call_succeeds_for_its_role_and_those_above_and_is_refused_to_the_rest(ids, scripts):
    wrong = []
    for least, table in calls(ids).items():
        for call, how in table.items():
            for role, script in scripts.items():
                status = attempt(script, call, how, ids).status_code
                if ORDER.index(role) < ORDER.index(least):
                    hidden = how.get("hidden") or (role == "outsider" and "{" in call)
                    expected = [404 if hidden else 403]
                elif how.get("fits", role) != role:
                    expected = [409]
                else:
                    expected = [how["status"]] if "status" in how else range(200, 205)
                wrong += [(call, role, status)] * (status not in expected)
    assert wrong == []


def test_no_method_serves_a_visitor_and_an_unlisted_one_serves_nobody(ids, scripts):
    listed = {call for table in calls(ids).values() for call in table}
    for route in {call.split()[1] for call in listed}:
        url = "/api/v1/" + route.format(**vars(ids), token_id=1)
        for method in METHODS:
            assert Client().generic(method, url).status_code == 401, (method, route)
            if f"{method} {route}" not in listed:
                assert scripts["site admin"].generic(method, url).status_code == 405


def test_an_id_from_another_project_is_not_found_under_ones_own(ids, scripts, admin):
    other = projects.create("Other", admin.user).pk
    for table in calls(ids).values():
        for call, how in table.items():
            if P in call and re.search(r"{(?!project_id|section)", call):
                answer = attempt(scripts["admin"], call, how | {"project_id": other}, ids)
                assert answer.status_code == 404, call


def test_an_annotator_sees_neither_the_gold_nor_the_work_of_others(ids, scripts, project):
    script, others = scripts["annotator"], re.compile(r'secret|teammate|"T1"|"annotator":null')
    readings = {call: how for call, how in calls(ids)["annotator"].items() if "set_id" not in call}
    shown = set()
    for document in (ids.document_id, ids.reviewed, ids.gold):
        for call, how in readings.items():
            how = how | {"document_id": document}
            assert not others.search(attempt(script, call, how, ids).text), call
            shown.update(others.findall(attempt(scripts["reviewer"], call, how, ids).text))
        for one in project.documents.get(pk=document).sets.exclude(annotator__username="annotator"):
            for call in (f"GET {D}sets/{{set_id}}/", f"POST {D}sets/{{set_id}}/restore/"):
                how = {"document_id": document, "set_id": one.pk, "body": {"revision": 0}}
                assert attempt(script, call, how, ids).status_code == 404
    assert len(shown) == 4
    for query in ("gold=true", "annotator=teammate", "annotator=nobody"):
        assert attempt(script, f"GET {P}search/", {"query": query}, ids).status_code == 403


def test_a_reviewer_gets_neither_the_jobs_nor_the_bulk_actions_of_an_admin(ids, scripts):
    script = scripts["reviewer"]
    assert [job["kind"] for job in script.rows(f"projects/{ids.project_id}/jobs/")] == ["export"]
    for call in (f"GET {P}jobs/{{job_id}}/", f"POST {P}jobs/{{job_id}}/cancel/"):
        assert attempt(script, call, {"job_id": ids.preview}, ids).status_code == 404
    for action in ("delete", "restore", "settle"):
        how = {"body": {"action": action, "documents": [ids.gold]}}
        assert attempt(script, f"POST {P}documents/actions/", how, ids).status_code == 403


def test_the_pages_need_a_login_and_a_token_is_its_owners_alone(annotator, teammate):
    script = Script(annotator)
    key = annotator.user.tokens.get().pk
    revoke = f"/tokens/{key}/revoke/"
    for url in ("/tokens/", revoke, "/api/docs/", "/api/docs/swagger-ui.css"):
        assert script.get(url).url.startswith("/login/")
        assert Client().post(url).url.startswith("/login/")
        assert annotator.get(url).status_code == (405 if url == revoke else 200)
    assert teammate.post(revoke).status_code == 404
    assert Script(teammate).call("DELETE", f"tokens/{key}/").status_code == 404
    assert script.read("me/")["username"] == "annotator"

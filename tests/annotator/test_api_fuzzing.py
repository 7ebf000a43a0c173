"""schemathesis on every operation, as a site admin of a project that has one of everything."""

import os

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from annotator.api import openapi
from annotator.services import jobs, raw_texts
from tests.annotator.api_scene import Script, set_scene

EXAMPLES = int(os.environ.get("GLOSSATOR_FUZZ_EXAMPLES") or 8)


@pytest.fixture
def ids(project, documents, annotator, teammate, admin):
    return vars(set_scene(project, documents, annotator, teammate, admin))


@pytest.fixture
def open_connection(ids):
    """As Django's test client does, since the test's transaction must outlast each request."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_request_that_fits_or_breaks_the_schema_makes_a_server_error(
    ids, admin, open_connection, monkeypatch
):
    admin.user.is_superuser = True
    admin.user.save()
    headers = {"Authorization": f"Bearer {Script(admin).secret}"}
    # No worker runs, and 503 is then the right answer.
    monkeypatch.setattr(raw_texts, "_outcome", lambda job: [])
    monkeypatch.setattr(jobs, "has_worker", lambda kind: True)
    schema, statuses = schemathesis.openapi.from_dict(openapi.document()), []
    schema.app = WSGIHandler()

    def fuzz(operation, real):
        @given(st.one_of(map(operation.as_strategy, GenerationMode)), st.integers(0, 4))
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        def attempt(case, lot):
            # Made-up ids get no further than a 404, so four in five requests have real ones.
            if lot < 4:
                own = case.path_parameters
                own.update({name: real[name] for name in own.keys() & real.keys()})
                if "/schema/" in operation.path and "name" in (case.query or {}):
                    case.query["name"] = "Task"
            with transaction.atomic():
                answer = case.call(headers=headers)
                transaction.set_rollback(True)
            case.validate_response(answer, checks=[not_a_server_error, response_schema_conformance])
            statuses.append(answer.status_code)

        attempt()

    for found in schema.get_all_operations():
        operation = found.ok()
        fuzz(operation, ids | ({"job_id": ids["preview"]} if "imports" in operation.path else {}))
    assert {200, 201, 202, 204, 400, 404} <= set(statuses)
    assert 401 not in statuses

"""The main pages make a set number of queries, however much the project holds."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.services import indexing, projects
from tests.annotator import team
from tests.annotator.conftest import Person
from tests.annotator.made_versions import add_gold, made_version

P, D = "/projects/{project}/", "/projects/{project}/documents/{document}/"
A = "/api/v1/projects/{project}/"
QUERIES = {
    "/": 5,
    P: 13,
    f"{P}review/": 11,
    f"{P}dashboard/": 13,
    f"{P}agreement/": 9,
    f"{P}search/?phrase=zinc": 26,
    f"{P}search/?type=Material": 23,
    f"{P}schema/": 5,
    f"{P}members/": 6,
    f"{P}models/": 17,
    f"{P}models/1/": 8,
    f"{P}import/": 6,
    f"{P}export/": 10,
    D: 19,
    f"{D}review/": 13,
    f"{D}history/": 9,
    "/api/v1/projects/": 6,
    f"{A}documents/": 8,
    f"{A}members/": 6,
    f"{A}models/": 6,
    "/api/v1/documents/{document}/": 18,
    "/api/v1/documents/{document}/review/": 12,
}
SAVE_QUERIES = 13


@pytest.fixture
def disputed(project, documents, annotator, teammate):
    team.configure(project, annotators=2)
    annotator.do(documents.zinc, team.mark(documents.zinc, "Zinc"))
    teammate.do(documents.zinc, team.mark(documents.zinc, "melts"))
    return documents.zinc


def grow(project, admin, disputed, numbers):
    """More of everything that a page lists, and always enough to fill a page of search."""
    add_gold(project, range(100 + 60 * numbers.start, 100 + 60 * numbers.stop))
    for number in numbers:
        made_version(project)
        projects.create(f"Other {number}", admin.user)
        (document,) = team.add(project, f"Zinc alloy {number} melts.")
        for role, words in (("annotator", "Zinc"), ("reviewer", "alloy")):
            Person(f"{role}-{number}", project, role).do(document, team.mark(document, words))
        revision = admin.fetch(disputed, team.REVIEW)["revision"]
        span = team.mark(disputed, "Zinc melts."[number:], key=f"more-{number}")
        assert admin.edit(disputed, revision, (None, span), mode=team.REVIEW).status_code == 200
    indexing.take_all(project, lambda *_: None)


def counted(request, *arguments):
    with CaptureQueriesContext(connection) as queries:
        assert request(*arguments).status_code == 200
    return len(queries)


def test_the_main_pages_make_a_set_number_of_queries(project, admin, disputed):
    addresses = {name: name.format(project=project.pk, document=disputed.pk) for name in QUERIES}
    for numbers in (range(1), range(1, 3)):
        grow(project, admin, disputed, numbers)
        for address in addresses.values():
            admin.get(address)  # The first visit may fill a cache or queue a job.
        assert {name: counted(admin.get, to) for name, to in addresses.items()} == QUERIES


def test_a_save_makes_a_set_number_of_queries(project, annotator):
    (document,) = team.add(project, " ".join(f"word{number}" for number in range(100, 150)))
    spans = [(None, team.mark(document, words)) for words in document.text.split()]
    annotator.edit(document, 0, spans[0])
    assert counted(annotator.edit, document, 1, spans[1]) == SAVE_QUERIES
    assert counted(annotator.edit, document, 2, *spans[2:]) == SAVE_QUERIES

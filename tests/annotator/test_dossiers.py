"""Work on many documents at once: its queries, its writes and the size of its transactions."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from annotator.models import AnnotationSet, Document, Edit, Step, WorkDay
from annotator.services import dossiers, projects, revisions
from mlcore import documents as plain
from mlcore.annotations import Span
from tests.annotator import team

ZINC = Span(id="T1", type="Material", fragments=((0, 4),))


def add_work(project, people, first, count):
    texts = [
        plain.Document(f"d{n}", f"Zinc, try {n}.", (ZINC,)) for n in range(first, first + count)
    ]
    for person in people:
        found = team.add(project, *texts, gold=False, member=person.user)
    return found


def queries_of(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return len(queries)


def test_the_queries_of_an_action_do_not_grow_with_its_documents(
    project, admin, annotator, teammate
):
    team.configure(project, annotators=2)
    actions = ["mark_done", "approve_agreed", "reopen", "send_back", "unassign", "settle"]
    actions += ["assign", "delete"]

    def counts(documents):
        def act(action):
            said = admin.act(project, action, *documents, people=[admin.user.pk])
            assert f" {len(documents)} documents." in said and "Left as" not in said

        return {action: queries_of(lambda action=action: act(action)) for action in actions}

    counts(add_work(project, [annotator, teammate], 0, 2))  # It makes today's rows of totals.
    few = counts(add_work(project, [annotator, teammate], 10, 2))
    assert counts(add_work(project, [annotator, teammate], 20, 12)) == few
    totals = set(WorkDay.objects.values_list("user__username", "done", "reviewed"))
    assert totals == {("annotator", 16, 0), ("teammate", 16, 0), ("admin", 0, 16)}


def test_each_set_of_a_bulk_approval_goes_back_to_nothing_by_its_log(
    project, admin, annotator, teammate
):
    team.configure(project, annotators=2)
    documents = add_work(project, [annotator, teammate], 0, 3)
    for action in ("mark_done", "approve_agreed"):
        admin.act(project, action, *documents)
    made = AnnotationSet.with_drafts.filter(document__in=documents, annotator=None)
    assert [(one.revision, len(one.items)) for one in made.order_by("is_draft")] == [
        *[(1, 1)] * 3,
        *[(2, 1)] * 3,
    ]
    assert [revisions.entries_at(one, 0) for one in made] == [{}] * 6


def test_a_set_that_the_index_takes_in_while_it_is_held_is_stale_after_its_change(documents):
    with dossiers.locked(documents.tin) as dossier:
        gold = dossier.gold
        assert not gold.indexed
        AnnotationSet.objects.update(indexed=True)
        dossier.commit(gold, {}, None, "fix")
    assert not documents.tin.sets.get().indexed


def test_nothing_is_written_when_the_block_raises(documents):
    with pytest.raises(ZeroDivisionError), dossiers.held(documents.tin) as dossier:
        dossier.commit(dossier.gold, {}, None, "fix")
        dossier.note(None, "emptied it")
        raise ZeroDivisionError
    assert documents.tin.sets.get().items and not (Edit.objects.exists() or Step.objects.exists())


def test_another_projects_document_is_left_out(project, documents):
    (other,) = team.add(projects.create("Other"), "Lead is soft.")
    with transaction.atomic(), dossiers.all_locked(project, [other.pk, documents.tin.pk]) as locked:
        assert [dossier.document for dossier in locked] == [documents.tin]


def test_a_transaction_takes_fewer_documents_where_they_are_long(project):
    team.add(project, "Long. " * 20_000, *(f"Short {n}." for n in range(150)))
    ids = list(Document.objects.values_list("pk", flat=True))
    assert list(map(len, dossiers.parts_of(ids))) == [4, 100, 50]

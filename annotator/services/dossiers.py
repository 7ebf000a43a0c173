"""A locked document with its sets and turns in memory, so that one rule serves one or thousands.

The rows of all the documents that are locked together are read in one query a table, when first
needed. Changes are written together as the block ends, and not at all if it raises.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, QuerySet
from django.db.models.functions import Length

from annotator.models import (
    AnnotationSet,
    Assignment,
    Comment,
    Document,
    Edit,
    Project,
    Step,
    SuggestionSet,
)
from annotator.models.documents import encode_operations
from annotator.services import revisions, turns
from mlcore.edits import Entry, operations_between
from mlcore.opinions import Mark, opinion_of

# About a tenth of a second's work, since on SQLite every save waits for it.
_MOST_DOCUMENTS, _MOST_CHARACTERS = 100, 60_000
Row = TypeVar("Row", bound=Model)
Value = TypeVar("Value")


class Dossier:
    def __init__(self, document: Document, batch: "_Batch") -> None:
        self.document, self._batch = document, batch
        self._marks: dict[tuple[int, int], dict[str, Mark]] = {}

    @cached_property
    def sets(self) -> list[AnnotationSet]:
        """The people's, the gold and the draft, oldest first."""
        return self._batch.rows_on(self.document, _SETS)

    @cached_property
    def turns(self) -> list[Assignment]:
        return self._batch.rows_on(self.document, _TURNS)

    @cached_property
    def open_comments(self) -> list[Comment]:
        return self._batch.rows_on(self.document, _OPEN_COMMENTS)

    @cached_property
    def suggestion_sets(self) -> list[SuggestionSet]:
        return self._batch.rows_on(self.document, _SUGGESTIONS)

    @property
    def gold(self) -> AnnotationSet | None:
        return self.set_of(None)

    @property
    def draft(self) -> AnnotationSet:
        """An empty one, if no review has begun."""
        found = self.set_of(None, is_draft=True)
        return found or AnnotationSet(document=self.document, is_draft=True, finished_revision=0)

    def set_of(self, user_id: int | None, is_draft: bool = False) -> AnnotationSet | None:
        wanted = user_id, is_draft
        return next((one for one in self.sets if (one.annotator_id, one.is_draft) == wanted), None)

    def work(self, *, only_done: bool) -> list[AnnotationSet]:
        """Done work may have been sent back since. A reviewer's copy of the gold is no work."""
        people = {turn.user_id for turn in self.turns if turn.first_done_at or not only_done}
        return [one for one in self.sets if one.annotator_id in people] if people else []

    def marks_of(self, work: AnnotationSet) -> dict[str, Mark]:
        if (key := (work.pk, work.revision)) not in self._marks:
            document = self.document
            self._marks[key] = opinion_of(document.text, work.items, document.project.schema).marks
        return self._marks[key]

    def commit(
        self,
        changed: AnnotationSet,
        entries: Mapping[str, Entry],
        author: User | None,
        cause: str,
        *,
        keep_done: bool = False,
    ) -> None:
        """As a logged revision. `keep_done` is for a change that is not its owner's work."""
        if keep_done and changed.finished:
            changed.finished_revision = changed.revision + 1
        edit = Edit(annotation_set=changed, author=author)
        edit.operations_json = encode_operations(operations_between(changed.entries, entries))
        changed.advance(entries)
        edit.revision, edit.batch = changed.revision, f"{cause}:{changed.revision}"
        self._batch.edits.append(edit)
        self.save(changed)
        if changed not in self.sets:
            self.sets.append(changed)

    def save(self, row: Model) -> None:
        """All of a row, which may be new."""
        self._batch.saved[type(row)][id(row)] = row

    def change(self, row: Model, **values: object) -> None:
        """These fields alone."""
        for name, value in values.items():
            setattr(row, name, value)
        if row.pk:
            self._batch.changed[type(row), row.pk].update(values)

    def drop(self, turn: Assignment) -> None:
        self.turns.remove(turn)
        self.later(_delete_turns, turn.pk)

    def note(self, author: User | None, text: str) -> None:
        self.later(_add_steps, (self.document.pk, author, text))

    def later(self, finish: Callable[[Project, list[Value]], object], value: Value) -> None:
        """After the writes, `finish` gets the values of all the documents, in one call."""
        self._batch.finishes[finish].append(value)


@contextmanager
def locked(document: Document, *, even_removed: bool = False) -> Iterator[Dossier]:
    """In a caller's transaction, the lock stays held."""
    with transaction.atomic():
        revisions.lock(document, even_removed=even_removed)
        with held(document) as dossier:
            yield dossier


@contextmanager
def held(document: Document) -> Iterator[Dossier]:
    """For a caller that has the lock."""
    batch = _Batch([document])
    yield Dossier(document, batch)
    batch.write()


@contextmanager
def all_locked(project: Project, ids: Sequence[int]) -> Iterator[list[Dossier]]:
    """Those of the project, deleted or not. It needs a transaction.

    All are locked before any other row, which a finish also takes after its document.
    """
    rows = Document.with_removed.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
    # In the query, the project would send SQLite through all its documents.
    documents = [document for document in rows if document.project_id == project.pk]
    for document in documents:
        document.project = project
    batch = _Batch(documents)
    yield [Dossier(document, batch) for document in documents]
    batch.write()


def in_parts(ids: Sequence[int]) -> Iterator[list[int]]:
    """For a transaction each."""
    return turns.taking_turns(parts_of(ids))


def parts_of(ids: Sequence[int]) -> Iterator[list[int]]:
    """The documents' ids in order, a few at a time: fewer where the texts are long."""
    part: list[int] = []
    ids, size = sorted(set(ids)), 0
    for start in range(0, len(ids), 500):
        some = ids[start : start + 500]
        lengths = dict(Document.with_removed.filter(pk__in=some).values_list("pk", Length("text")))
        for pk in some:
            part.append(pk)
            size += lengths.get(pk, 0)
            if len(part) == _MOST_DOCUMENTS or size >= _MOST_CHARACTERS:
                yield part
                part, size = [], 0
    if part:
        yield part


_SETS = AnnotationSet.with_drafts.select_related("annotator")
_TURNS = Assignment.objects.all()
_OPEN_COMMENTS = Comment.objects.filter(resolved=False).only("document", "kind", "to")
_SUGGESTIONS = SuggestionSet.objects.all()


class _Batch:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = {document.pk: document for document in documents}
        self.read: dict[type[Model], dict[int, list[Any]]] = {}
        self.saved: dict[type[Model], dict[int, Model]] = defaultdict(dict)
        self.changed: dict[tuple[type[Model], int], dict[str, object]] = defaultdict(dict)
        self.edits: list[Edit] = []
        self.finishes: dict[Callable[[Project, list[Any]], object], list[Any]] = defaultdict(list)

    def rows_on(self, document: Document, table: QuerySet[Row]) -> list[Row]:
        if table.model not in self.read:
            found = self.read[table.model] = defaultdict(list)
            rows: list[Any] = list(table.filter(document__in=list(self.documents)))
            for row in sorted(rows, key=lambda row: row.pk):
                row.document = self.documents[row.document_id]
                found[row.document_id].append(row)
        return self.read[table.model][document.pk]

    def write(self) -> None:
        alike = defaultdict(list)
        for (model, pk), values in self.changed.items():
            alike[model, tuple(values.items())].append(pk)
        for (model, pairs), ids in alike.items():
            model._base_manager.filter(pk__in=ids).update(**dict(pairs))
        for model, rows in self.saved.items():
            # bulk_update would take longer than saving each row.
            fields = [field.name for field in model._meta.concrete_fields if not field.primary_key]
            model._base_manager.bulk_create(
                rows.values(), update_conflicts=True, unique_fields=["id"], update_fields=fields
            )
        Edit.objects.bulk_create(self.edits)
        for finish, gathered in self.finishes.items():
            finish(next(iter(self.documents.values())).project, gathered)


def _delete_turns(project: Project, ids: list[int]) -> None:
    Assignment.objects.filter(pk__in=ids).delete()


def _add_steps(project: Project, steps: list[tuple[int, User | None, str]]) -> None:
    Step.objects.bulk_create(Step(document_id=pk, author=by, text=text) for pk, by, text in steps)

"""Choosing the documents of an export, and reading them a batch at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from posixpath import dirname

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Left, Length

from annotator.models import AnnotationSet, Document, Project
from annotator.models.documents import decode_entries, decode_meta
from mlcore import documents as plain
from mlcore import splitting
from mlcore.edits import items_of
from mlcore.errors import UserError
from mlcore.wording import counted

DONE = "done"
STATUSES = (*Document.Status.values, DONE)

_BATCH_DOCUMENTS = 200
_BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Selection:
    """The work of the user with the id `member` or, with none, the gold.

    `status` is a document's, or DONE for work that is marked done and unchanged since.
    `with_unannotated` adds the documents that lack such annotations, as texts alone.
    """

    member: int | None = None
    status: str = ""
    folder: str = ""
    with_unannotated: bool = False
    split: str = ""
    seed: int = 0


@dataclass(frozen=True)
class Plan:
    """`left_out` counts documents by the reason."""

    documents: QuerySet[Document]
    total: int
    left_out: dict[str, int]

    def remarks(self) -> list[str]:
        reasons = self.left_out.items()
        return [f"Left out, as {why}: {counted(number, 'document')}." for why, number in reasons]


def plan(project: Project, selection: Selection) -> Plan:
    sets = AnnotationSet.objects.filter(document=OuterRef("pk"), annotator=selection.member)
    who = selection.member and User.objects.get(pk=selection.member).username
    documents = project.documents.all()
    filters: dict[str, Q | Exists] = {}
    if folder := selection.folder.replace("\\", "/").strip("/").removeprefix("./"):
        # SQLite's LIKE would ignore the letter case.
        documents = documents.alias(start=Left("name", len(folder) + 1))
        filters[f"outside {folder}/"] = Q(start=f"{folder}/")
    if selection.status == DONE and who:
        filters[f"not marked done by {who}"] = Exists(sets.filter(finished_revision=F("revision")))
    elif status := selection.status.replace(DONE, Document.Status.GOLD):
        filters[f"not of the status {status}"] = Q(status=status)
    if not selection.with_unannotated:
        filters[f"not worked on by {who}" if who else "not gold"] = Exists(sets)
    total, left_out = documents.count(), {}
    for reason, condition in filters.items():
        documents = documents.filter(condition)
        if dropped := total - documents.count():
            left_out[reason] = dropped
            total -= dropped
    return Plan(documents, total, left_out)


def checked_plan(project: Project, selection: Selection) -> Plan:
    if selection.split:
        splitting.parse_shares(selection.split)
    if (found := plan(project, selection)).total:
        return found
    if set(found.left_out) <= {"not gold"} and not (selection.member or selection.folder):
        raise UserError(
            f"{project} has no gold to export. Finish a document, or import some as gold."
        )
    raise UserError(" ".join(["No document fits these choices.", *found.remarks()]))


def parts(
    project: Project, selection: Selection, found: Plan
) -> dict[str, Iterable[plain.Document]]:
    """The documents by the part of the split that they fall in; with no split, under ""."""
    ids = array("q", found.documents.order_by("pk").values_list("pk", flat=True).iterator())
    if not selection.split:
        return {"": documents_with(project, ids, selection.member)}
    shares = splitting.parse_shares(selection.split)
    texts = (text for batch in _batches(ids) for text in batch.values_list("text", flat=True))
    chosen = splitting.split(ids, texts, shares, selection.seed)
    return {name: documents_with(project, own, selection.member) for name, own in chosen.items()}


def documents_with(
    project: Project, ids: Sequence[int], member: int | None = None
) -> Iterator[plain.Document]:
    return (document for _, document in with_ids(project, ids, member))


def with_ids(
    project: Project, ids: Sequence[int], member: int | None = None
) -> Iterator[tuple[int, plain.Document]]:
    """In batches, so that no cursor stays open while the caller writes files or progress.

    A document that was deleted meanwhile is left out.
    """
    every_type = project.schema.type_names()
    for batch in _batches(ids):
        rows = list(batch.values_list("pk", "name", "text", "tokenised", "meta_json"))
        sets = AnnotationSet.objects.filter(document__in=[row[0] for row in rows], annotator=member)
        fields = ("document_id", "entries_json", "complete_for", "revision", "finished_revision")
        stored = {pk: rest for pk, *rest in sets.values_list(*fields)}
        for pk, name, text, tokenised, meta in rows:
            items = known = None
            if pk in stored:
                entries, types, revision, finished = stored[pk]
                items = items_of(decode_entries(entries).values())
                complete = revision == finished if member else every_type.issubset(types)
                known = None if complete else frozenset(types)
            yield pk, plain.Document(name, text, items, known, False, tokenised, decode_meta(meta))


def _batches(ids: Sequence[int]) -> Iterator[QuerySet[Document]]:
    for start in range(0, len(ids), _BATCH_DOCUMENTS):
        some = Document.objects.filter(pk__in=ids[start : start + _BATCH_DOCUMENTS]).order_by("pk")
        size, first = 0, 0
        for pk, length in list(some.values_list("pk", Length("text"))):
            if size >= _BATCH_CHARACTERS:
                yield some.filter(pk__gte=first, pk__lt=pk)
                size, first = 0, pk
            size += length
        yield some.filter(pk__gte=first)


def workers_on(project: Project) -> QuerySet[User]:
    """Everyone with work in the project, whether or not they are still members."""
    sets = AnnotationSet.objects.filter(document__project=project, annotator=OuterRef("pk"))
    return User.objects.filter(Exists(sets)).order_by("username")


def folders_of(project: Project) -> list[str]:
    folders: set[str] = set()
    for name in project.documents.filter(name__contains="/").values_list("name", flat=True):
        while (name := dirname(name)) and name not in folders:
            folders.add(name)
    return sorted(folders)

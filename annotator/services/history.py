"""Who changed what in a document, and going back to how it was."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db import transaction
from django.db.models import F, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.models import AnnotationSet, Comment, Document, Edit
from annotator.services import (
    assignments,
    corrections,
    dossiers,
    edit_wording,
    gold_changes,
    reviewing,
    revisions,
)
from annotator.services.access import Member
from annotator.services.carrying import without_emptied
from annotator.services.dossiers import Dossier
from mlcore.edits import Approval, Entry, Rejection, items_of
from mlcore.errors import UserError
from mlcore.renames import renames_since
from mlcore.text_changes import TextChange

PAGE_SIZE = 100
_CAUSES = {
    "approve": "approved",
    "fix": "fixed a phrase in",
    "gold": "made",
    "import": "imported",
    "merge": "merged the annotators’ work into",
    "mirror": "copied the gold to",
    "rename": "renamed a type in",
    "restore": "restored",
    "unfix": "undid a fix in",
}


@dataclass(frozen=True)
class Change:
    """One line of the history. Only an edit has a set and a revision."""

    when: datetime
    author: str
    deed: str
    details: list[str]
    more: int = 0
    edit: Edit | None = None


def sets_for(member: Member, document: Document) -> QuerySet[AnnotationSet]:
    """An annotator has only their own."""
    sets = sets_on(document)
    return sets.order_by("pk") if member.can_review else sets.filter(annotator=member.user)


def sets_on(document: Document) -> QuerySet[AnnotationSet]:
    """Each has the `first_revision`, that of an import or a copy, which its log goes back to."""
    edits = Edit.objects.filter(annotation_set=OuterRef("pk")).order_by("revision")
    first = Subquery(edits.values(before=F("revision") - 1)[:1])
    sets = AnnotationSet.with_drafts.filter(document=document).select_related("annotator")
    known = Coalesce(first, "revision", output_field=IntegerField())
    return sets.annotate(first_revision=known)  # type: ignore[no-redef]


def changes(member: Member, document: Document, before: datetime | None = None) -> list[Change]:
    """A page, newest first, and one more if there is more."""
    found = list(islice(_edits(document, sets_for(member, document), before), PAGE_SIZE + 1))
    steps = document.steps.select_related("author").order_by("-created_at")
    if not member.can_review:
        steps = steps.filter(author=member.user)
    if before:
        steps = steps.filter(created_at__lt=before)
    found += [
        Change(step.created_at, str(step.author or "Glossator"), step.text, [])
        for step in steps[: PAGE_SIZE + 1]
    ]
    return sorted(found, key=lambda change: change.when, reverse=True)[: PAGE_SIZE + 1]


def state_at(annotations: AnnotationSet, revision: int) -> dict[str, Entry]:
    """With today's names for the types."""
    project, entries = annotations.document.project, revisions.entries_at(annotations, revision)
    edit = annotations.edits.filter(revision=revision).only("created_at").first()
    since = renames_since(project.renames, (edit or annotations).created_at)
    for renames in filter(None, (since, project.former_names)):
        decisions = (e for e in entries.values() if isinstance(e, Rejection | Approval))
        entries = revisions.by_id([*renames.items(items_of(entries.values())), *decisions])
    return entries


def restore(member: Member, document: Document, set_id: int, revision: int) -> None:
    """As a new revision, so that this too can be taken back."""
    annotations = sets_for(member, document).get(pk=set_id)
    if revision == 0 and not (annotations.annotator or annotations.is_draft):
        raise UserError("There was no gold then. Send the document back to have it done again.")
    with dossiers.locked(document.latest()) as dossier:
        if not _restore(member, dossier, annotations, revision):
            raise UserError("That is how the annotations are now.")


@transaction.atomic
def go_back_to(member: Member, earlier: Document) -> Document:
    """Undo corrections of the text. What was done since stays in the history."""
    if not earlier.corrected_to:
        raise UserError("This is the document's present text.")
    now = earlier.latest()
    if now.text != earlier.text:
        now, _ = corrections.correct(member, now, earlier.text)
    for annotations in sets_for(member, earlier):
        with dossiers.locked(now) as dossier:
            _restore(member, dossier, annotations, annotations.revision)
    now.comments.filter(kind=Comment.Kind.FLAG).update(resolved=True)
    return now


def _restore(member: Member, dossier: Dossier, old: AnnotationSet, revision: int) -> bool:
    """`old` may be on an earlier text of the document."""
    document, now = dossier.document, dossier.set_of(old.annotator_id, old.is_draft)
    assert now
    entries = state_at(old, revision)
    if unknown := [e.type for e in entries.values() if not member.project.schema.has_type_of(e)]:
        raise UserError(f"That state uses the type {unknown[0]}. Add it to the schema first.")
    if old.document.text != document.text:
        items, change = items_of(entries.values()), TextChange(old.document.text, document.text)
        entries = revisions.by_id(without_emptied(items, list(map(change.entry, items))))
    if entries == now.entries:
        return False
    if now.annotator:
        dossier.commit(now, entries, member.user, "restore", keep_done=True)
        assignments.settle_in(dossier)
    elif not now.is_draft:
        gold_changes.revise(dossier, entries, member.user, "restore")
    elif old.document.text == document.text and entries == revisions.entries_at(old, revision):
        dossier.commit(now, entries, member.user, "restore")
    else:
        reviewing.redraft(dossier, items_of(entries.values()), member.user, "restore")
    return True


def _edits(
    document: Document, sets: QuerySet[AnnotationSet], before: datetime | None
) -> Iterator[Change]:
    """Newest first. Each is undone in turn, so that the one before can name what it touched."""
    by_id, states = {one.pk: one for one in sets}, dict[int, dict[str, Entry]]()
    edits = Edit.objects.filter(annotation_set__in=list(by_id)).select_related("author")
    for edit in edits.order_by("-pk").iterator(200):
        annotations, operations = by_id[edit.annotation_set_id], edit.operations
        if annotations.pk not in states:
            states[annotations.pk] = annotations.entries
        if not before or edit.created_at < before:
            cause = edit.batch.partition(":")[0].partition("-")[0] if ":" in edit.batch else ""
            deed = f"{_CAUSES.get(cause, 'edited')} {annotations.title}"
            lines, more = edit_wording.lines_for(operations, document.text, states[annotations.pk])
            yield Change(edit.created_at, str(edit.author or "Glossator"), deed, lines, more, edit)
        revisions.undo(states[annotations.pk], operations)

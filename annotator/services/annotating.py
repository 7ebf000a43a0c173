"""A person's work on a document: reading it, saving edits to it, and making it gold."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from django.db import transaction

from annotator.models import AnnotationSet, Document, Edit
from annotator.models.documents import encode_entries
from annotator.services import decisions, schemas, training
from annotator.services.access import Member
from mlcore.edits import (
    InvalidEditError,
    Operation,
    apply_operations,
    items_of,
    operations_between,
)
from mlcore.errors import UserError
from mlcore.schema_growth import observe


class GoldChangedError(UserError):
    pass


class StaleRevisionError(UserError):
    pass


@dataclass(frozen=True)
class Work:
    """The sets on a document as one member meets them. `own` is unsaved until they edit it."""

    own: AnnotationSet
    gold: AnnotationSet | None
    others: Sequence[AnnotationSet]

    @property
    def gold_changed(self) -> bool:
        return self.gold is not None and self.gold.revision != self.own.gold_revision


def work_on(member: Member, document: Document) -> Work:
    sets = {found.annotator_id: found for found in AnnotationSet.objects.filter(document=document)}
    gold = sets.pop(None, None)
    own = sets.pop(member.user.pk, None)
    if own is None:
        own = AnnotationSet(document=document, annotator=member.user)
        if gold and member.can_review:
            own.entries_json = gold.entries_json
            own.revision = own.gold_revision = gold.revision
            if member.project.schema.type_names().issubset(gold.complete_for):
                own.finished_revision = gold.revision
    return Work(own, gold, list(sets.values()))


def notice(member: Member, work: Work) -> str:
    if work.gold_changed and member.can_review:
        return "The gold has changed since you began. These are your own annotations."
    if work.gold_changed:
        return "This document already has gold. Your annotations are kept beside it."
    if work.gold is None and work.others:
        return "Someone else has started this document."
    return ""


@transaction.atomic
def save_edits(
    member: Member,
    document: Document,
    batch: str,
    base_revision: int,
    operations: Sequence[Operation],
) -> tuple[AnnotationSet, bool]:
    """The set after the batch, and whether it also holds changes that the sender has not seen."""
    _lock(document)
    own = work_on(member, document).own
    if own.pk and (applied := own.edits.filter(batch=batch).values_list("revision", flat=True)):
        return own, not base_revision + 1 == applied[0] == own.revision
    stale = base_revision != own.revision
    schema = member.project.schema
    for operation in operations:
        if operation.after and not schema.has_type_of(operation.after):
            raise InvalidEditError(f"The project has no type {operation.after.type} for this item.")
    before = own.entries
    after = apply_operations(before, operations, len(document.text))
    own.entries_json = encode_entries(after.values())
    decisions.count(member.project, before.values(), after.values())
    _save_revision(own, member, batch, operations)
    if document.status == Document.Status.NEW:
        _set_status(document, Document.Status.STARTED)
    return own, stale


@transaction.atomic
def finish(
    member: Member, document: Document, revision: int, *, replace_gold: bool = False
) -> Work:
    """Mark the member's set done and, unless that would bury someone else's gold, make it gold."""
    _lock(document)
    work = work_on(member, document)
    own, gold = work.own, work.gold
    if revision != own.revision:
        raise StaleRevisionError("The annotations were changed elsewhere. Check them, then finish.")
    if work.gold_changed and member.can_review and not replace_gold:
        raise GoldChangedError("Someone else has made gold for this document since you began.")
    if member.can_review or not work.gold_changed:
        gold = _make_gold(member, document, work)
        own.gold_revision = gold.revision
        transaction.on_commit(lambda: training.retrain_if_due(member.project), robust=True)
    own.finished_revision = own.revision
    own.save()
    return Work(own, gold, work.others)


def _make_gold(member: Member, document: Document, work: Work) -> AnnotationSet:
    gold = work.gold or AnnotationSet(document=document)
    items = items_of(work.own.entries.values())
    operations = operations_between(gold.entries, {item.id: item for item in items})
    complete_for = sorted(member.project.schema.type_names())
    if operations or not gold.pk or complete_for != gold.complete_for:
        gold.entries_json, gold.complete_for = encode_entries(items), complete_for
        _save_revision(gold, member, f"gold-{gold.revision + 1}", operations)
    _set_status(document, Document.Status.GOLD)
    if observe(member.project.schema, [items]) != member.project.schema:
        schemas.change(member.project, lambda schema: observe(schema, [items]))
    return gold


def _save_revision(
    changed: AnnotationSet, member: Member, batch: str, operations: Sequence[Operation]
) -> None:
    changed.revision += 1
    changed.save()
    Edit.objects.create(
        annotation_set=changed,
        revision=changed.revision,
        batch=batch,
        author=member.user,
        operations_json=msgspec.json.encode(operations).decode(),
    )


def _lock(document: Document) -> None:
    """Writers to one document take turns, even before it has a set to lock."""
    locked = Document.objects.select_for_update(no_key=True).values_list("status", flat=True)
    document.status = locked.get(pk=document.pk)


def _set_status(document: Document, status: Document.Status) -> None:
    document.status = status
    document.save(update_fields=["status"])

"""A person's work on a document: reading it, saving edits to it, and finishing or skipping it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.models import AnnotationSet, Assignment, Comment, Document
from annotator.models.prepared import prepared
from annotator.services import assignments, comments, decisions, editing, gold_changes, revisions
from annotator.services.access import Member
from mlcore.edits import Operation
from mlcore.errors import UserError
from mlcore.text_changes import TextChange

Status = Document.Status


@dataclass(frozen=True)
class Work:
    """The sets on a document as one member meets them. `own` is unsaved until they edit it."""

    own: AnnotationSet
    gold: AnnotationSet | None
    sees_gold: bool

    @property
    def gold_changed(self) -> bool:
        return self.gold is not None and self.gold.revision != self.own.gold_revision


def work_on(member: Member, document: Document) -> Work:
    sets = {found.annotator_id: found for found in _own_and_gold(document.pk, member.user.pk)}
    for found in sets.values():
        found.document = document
    gold, own = sets.get(None), sets.get(member.user.pk)
    if own is None:
        own = AnnotationSet(document=document, annotator=member.user)
        # A reviewer who is one of its annotators starts as the others do.
        if gold and member.can_review and not (document.reopened and _has_turn(member, document)):
            own.entries_json = gold.entries_json
            own.revision = own.gold_revision = gold.revision
            if member.project.schema.type_names().issubset(gold.complete_for):
                own.finished_revision = gold.revision
    return Work(own, gold, member.can_review)


def notice(member: Member, document: Document, work: Work) -> str:
    if document.corrected_to_id:
        return "The text has been corrected. Reload to go on: your annotations move with it."
    if document.status == Status.GOLD and work.gold_changed:
        if member.can_review:
            return "The gold has changed since you began. These are your own annotations."
        return "This document already has gold. Your annotations are kept beside it."
    if document.status in (Status.NEW, Status.GOLD) or document.short_handed or work.own.finished:
        return ""
    others = assignments.holders_of(document.pk)
    if others and member.user.pk not in others:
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
    revisions.lock(document, even_removed=True)
    work = work_on(member, document)
    own = work.own
    saved = editing.save(member, document, own, batch, base_revision, operations)
    if saved.happened is None:
        return own, saved.stale
    if later := document.corrected_to:
        # A tab that was open on the old text loses nothing.
        change = TextChange(document.text, later.text)
        with editing.forwarding():
            save_edits(member, later, batch, 0, editing.changed(operations, change.entry))
        return own, saved.stale
    decisions.count(member.project, saved.happened)
    if turn := _turn(member, document, work):
        assignments.note_edit(turn)
    return own, saved.stale


@transaction.atomic
def finish(
    member: Member, document: Document, revision: int, *, replace_gold: bool = False
) -> Work:
    """Mark the member's set done. It becomes gold unless others are awaited or must be heard."""
    revisions.lock(document)
    work = work_on(member, document)
    own, gold = work.own, work.gold
    editing.require_revision(own, revision)
    own.finished_revision = own.revision
    own.save()
    turn = _turn(member, document, work)
    if turn:
        assignments.note_done(turn)
    comments.resolve_for(document, member.user)
    revisions.note(document, member.user, "marked it done")
    if turn is None or _stands_alone(member, document, work):
        if work.gold_changed and not replace_gold:
            raise gold_changes.GoldChangedError
        if document.reopened and not replace_gold:
            raise gold_changes.GoldChangedError(
                "It was sent back or reopened. This would end that."
            )
        gold = gold_changes.make(document, own.items, member.user, corrected=turn is None)
        own.gold_revision = gold.revision
        own.save(update_fields=["gold_revision"])
    elif document.status == Status.GOLD and not work.gold_changed:
        document.status, document.reopened = Status.REVIEW, True
        assignments.settle(document)
    return Work(own, gold, member.can_review)


@transaction.atomic
def skip(member: Member, document: Document, reason: str) -> None:
    """The document goes to someone else, and is not handed to this person again."""
    revisions.lock(document)
    turn = assignments.turn_of(document, member.user)
    if turn.state == Assignment.State.DONE or document.status == Status.GOLD:
        raise UserError("This document is done, so there is nothing to skip.")
    comments.add(member, document, Comment.Kind.SKIP, reason)
    assignments.note_skipped(turn)


@prepared
def _own_and_gold(document_id: int, user_id: int) -> QuerySet[AnnotationSet]:
    sets = AnnotationSet.objects.filter(document=document_id)
    return sets.filter(Q(annotator=user_id) | Q(annotator=None))


def _has_turn(member: Member, document: Document) -> bool:
    return document.assignments.filter(user=member.user).exists()


def _turn(member: Member, document: Document, work: Work) -> Assignment | None:
    """A reviewer who corrects the gold is not one more annotator."""
    turn = assignments.turn_of(document, member.user)
    is_copy = not turn.pk and work.gold and member.can_review
    return None if is_copy else turn


def _stands_alone(member: Member, document: Document, work: Work) -> bool:
    trusted = member.can_review or not member.project.review_all
    if document.status == Status.GOLD:
        return member.can_review or (trusted and not work.gold_changed)
    if document.status != Status.REVIEW or document.reopened or document.opinions > 1:
        return False
    drafts = AnnotationSet.with_drafts.filter(document=document, is_draft=True)
    return trusted and not drafts.filter(edits__author__isnull=False).exists()

"""Turning several people's work into gold, by way of a draft that the reviewers share."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Assignment, Comment, Document, Project
from annotator.services import (
    assignments,
    comments,
    editing,
    gold_changes,
    opinions,
    projects,
    revisions,
)
from annotator.services.access import Member
from annotator.services.carrying import Carrier
from mlcore import drafts
from mlcore.annotations import Fragment, Item
from mlcore.edits import Operation
from mlcore.errors import UserError
from mlcore.opinions import Mark, agreed, opinion_of, said_by_anyone
from mlcore.text_changes import TextChange

Status = Document.Status


@dataclass
class Review:
    document: Document
    draft: AnnotationSet
    gold: AnnotationSet | None
    sets: Sequence[AnnotationSet]

    @cached_property
    def marks(self) -> list[dict[str, Mark]]:
        """What each of the `sets` says."""
        return opinions.marks_of(self.document, self.sets)

    @cached_property
    def said(self) -> dict[str, Mark]:
        return said_by_anyone(self.marks)

    @property
    def gold_changed(self) -> bool:
        return self.gold is not None and self.gold.revision != self.draft.gold_revision

    @property
    def basis(self) -> str:
        state = [(one.pk, one.revision) for one in self.sets], self.document.status == Status.GOLD
        return hashlib.sha256(repr(state).encode()).hexdigest()[:32]


@transaction.atomic
def review_of(document: Document) -> Review:
    """With the draft brought up to date. In a caller's transaction, the lock stays held."""
    revisions.lock(document)
    draft = draft_of(document)
    review = Review(document, draft, gold_changes.gold_of(document), opinions.sets_on(document))
    # Decisions that wait for approval are never replaced by a newer gold.
    reseeded = review.gold_changed and draft.finished
    if draft.pk and not reseeded and draft.basis == review.basis:
        return review
    entries = draft.entries
    if review.gold and reseeded:
        gold = opinion_of(document.text, review.gold.items, document.project.schema)
        entries, draft.gold_revision = drafts.from_gold(gold.marks, entries), review.gold.revision
    # What the gold lacks was left out on purpose, so beside gold nothing is merged unasked.
    if document.status != Status.GOLD:
        entries = drafts.with_agreed(entries, agreed(review.marks), review.said)
    draft.basis = review.basis
    revisions.commit_keeping_done(draft, entries, None, "merge")
    return review


def notice(review: Review) -> str:
    if review.gold_changed:
        return "The gold has changed since these decisions were made. Approving replaces it."
    if review.document.status in (Status.GOLD, Status.REVIEW):
        return ""
    if not review.sets:
        return "Nobody has annotated this document yet."
    return "Not everyone is done with this document. What they add will appear here."


def waiting(project: Project) -> QuerySet[Document]:
    return project.documents.filter(status=Status.REVIEW)


def listed(project: Project, *, worst_first: bool) -> QuerySet[Document]:
    return waiting(project).order_by(*(("-differences", "-opinions") if worst_first else ()), "pk")


def in_full_agreement(project: Project) -> QuerySet[Document]:
    return waiting(project).filter(differences=0, opinions__gt=1, reopened=False)


def next_waiting(project: Project, after: int = 0) -> int | None:
    ids = waiting(project).order_by("pk").values_list("pk", flat=True)
    return ids.filter(pk__gt=after).first() or ids.filter(pk__lt=after).first()


@transaction.atomic
def save_edits(
    member: Member,
    document: Document,
    batch: str,
    base_revision: int,
    operations: Sequence[Operation],
) -> tuple[AnnotationSet, bool]:
    revisions.lock(document, even_removed=True)
    draft = draft_of(document)
    if not draft.pk:
        draft = review_of(document).draft
    former = member.project.former_names
    renamed = draft.edits.filter(revision__gt=base_revision, batch__startswith="rename:")
    if former and (editing.changed(operations, former.entry) != operations or renamed.exists()):
        # Its ids are the names that the marks had before.
        raise UserError("A type has been renamed. Discard this edit, reload, and decide it again.")
    saved = editing.save(member, document, draft, batch, base_revision, operations)
    if saved.happened is not None and (later := document.corrected_to):
        # A tab that was open on the old text loses nothing.
        texts, sets = (
            (document.text, later.text),
            AnnotationSet.with_drafts.filter(document=document),
        )
        carrier = Carrier(TextChange(*texts).entry, texts, member.project.schema)
        with editing.forwarding():
            moved = carrier.on_draft(operations, list(sets))
            save_edits(member, later, batch, draft_of(later).revision, moved)
    return draft, saved.stale


@transaction.atomic
def approve(member: Member, document: Document, revision: int, replace_gold: bool = False) -> None:
    """What is still undecided is left out."""
    review = review_of(document)
    editing.require_revision(review.draft, revision)
    if review.gold_changed and not replace_gold:
        raise gold_changes.GoldChangedError
    _approve(member, review)


@transaction.atomic
def approve_if_settled(member: Member, document: Document, *, untouched: bool = False) -> bool:
    """Only if it waits for review, with nothing to decide, no question and no flag.

    `untouched` also leaves one that a reviewer has begun to change.
    """
    revisions.lock(document)
    if document.status != Status.REVIEW:
        return False
    review = review_of(document)
    entries = review.draft.entries
    if untouched and not review.draft.finished:
        return False
    kinds = Comment.Kind.QUESTION, Comment.Kind.FLAG
    asked = document.comments.filter(resolved=False, to=None, kind__in=kinds)
    if review.gold_changed or asked.exists() or not entries.keys() >= review.said.keys():
        return False
    if review.sets and drafts.unsupported(entries, review.said):
        return False
    _approve(member, review)
    return True


@transaction.atomic
def reopen(document: Document, author: User) -> bool:
    """Put a gold document up for review again."""
    revisions.lock(document)
    if document.status != Status.GOLD:
        return False
    _leave_gold(review_of(document), Status.REVIEW)
    assignments.settle(document)
    revisions.note(document, author, "reopened it")
    return True


@transaction.atomic
def send_back(
    member: Member,
    document: Document,
    names: Collection[str] | None = None,
    text: str = "",
    place: Fragment | None = None,
) -> bool:
    """To those with these usernames or, with None, to all who did it and are still members.

    If nobody did, it goes into the queue.
    """
    revisions.lock(document)
    done = document.assignments.filter(state=Assignment.State.DONE)
    turns = done.filter(user__in=projects.people_in(member.project)).select_related("user")
    chosen = [turn for turn in turns if names is None or turn.user.username in names]
    if names is not None and not (chosen and len(chosen) == len(set(names))):
        raise UserError("Choose among the members who have marked this document done.")
    if not chosen and document.status != Status.GOLD:
        return False
    if document.status == Status.GOLD:
        _leave_gold(review_of(document), Status.STARTED)
    people = [turn.user for turn in chosen]
    for turn in chosen:
        assignments.hand_to(turn)
    document.sets.filter(annotator__in=people).update(finished_revision=None)
    if not chosen:
        done.update(state=Assignment.State.RELEASED)
    assignments.settle(document)
    to = ", ".join(user.username for user in people) or "the queue"
    revisions.note(document, member.user, f"sent it back to {to}")
    if text := comments.checked(text) or ("Please look at this again." if people else ""):
        comments.add(member, document, Comment.Kind.COMMENT, text, place, people)
    return True


def redraft(
    document: Document, draft: AnnotationSet, items: Sequence[Item], author: User, cause: str
) -> None:
    """Make these the draft's items, whatever their ids. What it had besides is rejected."""
    marks = opinion_of(document.text, items, document.project.schema).marks
    revisions.commit(draft, drafts.from_gold(marks, draft.entries), author, cause)


def draft_of(document: Document) -> AnnotationSet:
    found = AnnotationSet.with_drafts.filter(document=document, is_draft=True).first()
    return found or AnnotationSet(document=document, is_draft=True, finished_revision=0)


def _approve(member: Member, review: Review) -> None:
    document, draft = review.document, review.draft
    if document.status != Status.GOLD:
        # Before the gold, which may lock the project: a finish takes the two in this order.
        assignments.count_work(member.project, member.user, reviewed=1)
    # Leaving something out is a decision too.
    entries = drafts.with_rejected(drafts.approved(draft.entries), review.said.values())
    old = review.gold.items if review.gold else ()
    items = drafts.as_gold(document.text, entries, old, review.marks, member.project.schema)
    gold = gold_changes.make(document, items, member.user, reviewed=True)
    draft.gold_revision, draft.basis = gold.revision, review.basis
    draft.finished_revision = draft.revision + 1
    revisions.commit(draft, entries, member.user, "approve")
    comments.resolve_for(document, None)
    revisions.note(document, member.user, "approved it as gold")


def _leave_gold(review: Review, status: Status) -> None:
    """What all say and the gold lacks was decided against, and must not now be merged."""
    entries = review.draft.entries
    if (decided := drafts.with_rejected(entries, agreed(review.marks).values())) != entries:
        revisions.commit_keeping_done(review.draft, decided, None, "merge")
    review.document.status, review.document.reopened = status, True

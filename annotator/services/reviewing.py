"""The draft that a document's reviewers share: merging people's work into it, and editing it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Document, Project
from annotator.services import dossiers, editing, revisions
from annotator.services.access import Member
from annotator.services.carrying import Carrier
from annotator.services.dossiers import Dossier
from mlcore import drafts
from mlcore.annotations import Item
from mlcore.edits import Operation
from mlcore.errors import UserError
from mlcore.opinions import Mark, agreed, opinion_of, said_by_anyone
from mlcore.text_changes import TextChange

Status = Document.Status


class Review:
    """The `sets` are the work that is done or, before any is, that which was begun."""

    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.document = dossier, dossier.document
        self.draft, self.gold = dossier.draft, dossier.gold
        self.sets = dossier.work(only_done=True) or dossier.work(only_done=False)

    @cached_property
    def marks(self) -> list[dict[str, Mark]]:
        """What each of the `sets` says."""
        return list(map(self.dossier.marks_of, self.sets))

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


def review_of(document: Document) -> Review:
    with dossiers.locked(document) as dossier:
        return review_in(dossier)


def review_in(dossier: Dossier) -> Review:
    """With the draft brought up to date."""
    review = Review(dossier)
    document, draft = review.document, review.draft
    # Decisions that wait for approval are never replaced by a newer gold.
    reseeded = review.gold_changed and draft.finished
    if not reseeded and draft.basis == review.basis:
        return review
    entries = draft.entries
    if review.gold and reseeded:
        gold = opinion_of(document.text, review.gold.items, document.project.schema)
        entries, draft.gold_revision = drafts.from_gold(gold.marks, entries), review.gold.revision
    # What the gold lacks was left out on purpose, so beside gold nothing is merged unasked.
    if document.status != Status.GOLD:
        entries = drafts.with_agreed(entries, agreed(review.marks), review.said)
    draft.basis = review.basis
    dossier.commit(draft, entries, None, "merge", keep_done=True)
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
    draft = _stored_draft(document) or review_of(document).draft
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
            revision = getattr(_stored_draft(later), "revision", 0)
            save_edits(member, later, batch, revision, moved)
    return draft, saved.stale


def redraft(dossier: Dossier, items: Sequence[Item], author: User, cause: str) -> None:
    """Make these the draft's items, whatever their ids. What it had besides is rejected."""
    document, draft = dossier.document, dossier.draft
    marks = opinion_of(document.text, items, document.project.schema).marks
    dossier.commit(draft, drafts.from_gold(marks, draft.entries), author, cause)


def _stored_draft(document: Document) -> AnnotationSet | None:
    return AnnotationSet.with_drafts.filter(document=document, is_draft=True).first()

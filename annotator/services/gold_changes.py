"""Writing a document's gold. Each function needs the document's lock."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import AnnotationSet, Document, Role
from annotator.services import access, revisions, schemas, training
from mlcore.annotations import Item
from mlcore.edits import Approval, Entry, Rejection
from mlcore.errors import UserError
from mlcore.schema_growth import observe


class GoldChangedError(UserError):
    def __init__(self, why: str = "Someone else has made gold for it since you began.") -> None:
        super().__init__(why)


def gold_of(document: Document) -> AnnotationSet | None:
    return document.sets.filter(annotator=None).first()


def make(
    document: Document,
    items: Sequence[Item],
    author: User,
    *,
    reviewed: bool = False,
    corrected: bool = False,
) -> AnnotationSet:
    """`reviewed` gold always gets a new revision, so that no annotator takes it for their own.

    `corrected` gold is a reviewer's own copy of it.
    """
    project, gold = document.project, gold_of(document) or AnnotationSet(document=document)
    entries, complete_for = revisions.by_id(items), sorted(project.schema.type_names())
    if reviewed or not gold.pk or (entries, complete_for) != (gold.entries, gold.complete_for):
        gold.complete_for = complete_for
        _commit(gold, entries, author, "gold", mirrored=reviewed)
    document.status, document.reopened, document.short_handed = Document.Status.GOLD, False, False
    document.reviewed = reviewed or corrected
    document.save(update_fields=["status", "reopened", "short_handed", "reviewed"])
    if observe(project.schema, [items]) != project.schema:
        schemas.change(project, lambda schema: observe(schema, [items]))
    transaction.on_commit(lambda: training.retrain_if_due(project), robust=True)
    return gold


def revise(gold: AnnotationSet, entries: dict[str, Entry], author: User, batch: str) -> None:
    """Change gold in place, as a fix or a restore does."""
    _commit(gold, entries, author, batch, mirrored=True)


def _commit(
    gold: AnnotationSet, entries: dict[str, Entry], author: User, batch: str, mirrored: bool
) -> None:
    """Reviewers whose own set was the gold go on seeing the gold when they open the document."""
    copies = _copies_of(gold) if mirrored and gold.pk else []
    revisions.commit(gold, entries, author, batch)
    for copy in copies:
        decided = {key: e for key, e in copy.entries.items() if isinstance(e, Rejection | Approval)}
        copy.gold_revision = gold.revision
        revisions.commit_keeping_done(copy, decided | entries, author, "mirror")


def _copies_of(gold: AnnotationSet) -> list[AnnotationSet]:
    document = gold.document
    alike = document.sets.filter(gold_revision=gold.revision).exclude(annotator=None)
    # Where several annotated, each one's work stays as it was, for agreement.
    turns = set(document.assignments.filter(state="done").values_list("user", flat=True))
    return [
        own
        for own in alike.select_related("annotator")
        if own.finished
        and not (len(turns) > 1 and own.annotator_id in turns)
        and own.annotator
        and access.has_role(own.annotator, document.project, Role.REVIEWER)
    ]

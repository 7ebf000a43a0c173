"""Writing a document's gold. Each function needs the document's lock."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import AnnotationSet, Assignment, Document, Project, Role
from annotator.services import access, dossiers, revisions, schemas, training
from annotator.services.dossiers import Dossier
from mlcore.annotations import Item
from mlcore.edits import Approval, Entry, Rejection
from mlcore.errors import UserError
from mlcore.schema_growth import observe


class GoldChangedError(UserError):
    def __init__(self, why: str = "Someone else has made gold for it since you began.") -> None:
        super().__init__(why)


def make(
    document: Document, items: Sequence[Item], author: User, *, corrected: bool = False
) -> AnnotationSet:
    """`corrected` gold is a reviewer's own copy of it."""
    with dossiers.held(document) as dossier:
        return make_in(dossier, items, author, corrected=corrected)


def make_in(
    dossier: Dossier,
    items: Sequence[Item],
    author: User,
    *,
    reviewed: bool = False,
    corrected: bool = False,
) -> AnnotationSet:
    """`reviewed` gold always gets a new revision, so that no annotator takes it for their own."""
    document, old = dossier.document, dossier.gold
    gold = old or AnnotationSet(document=document)
    entries, complete_for = revisions.by_id(items), sorted(document.project.schema.type_names())
    if reviewed or not old or (entries, complete_for) != (old.entries, old.complete_for):
        gold.complete_for = complete_for
        if reviewed and old:
            revise(dossier, entries, author, "gold")
        else:
            dossier.commit(gold, entries, author, "gold")
    dossier.change(document, status=Document.Status.GOLD, reopened=False, short_handed=False)
    dossier.change(document, reviewed=reviewed or corrected)
    dossier.later(_learn_from, items)
    return gold


def revise(dossier: Dossier, entries: dict[str, Entry], author: User, cause: str) -> None:
    """Change the gold in place. Reviewers whose own set was the gold go on seeing the gold."""
    gold = dossier.gold
    assert gold
    copies = _copies_of(gold, dossier)
    dossier.commit(gold, entries, author, cause)
    for copy in copies:
        decided = {key: e for key, e in copy.entries.items() if isinstance(e, Rejection | Approval)}
        copy.gold_revision = gold.revision
        dossier.commit(copy, decided | entries, author, "mirror", keep_done=True)


def _copies_of(gold: AnnotationSet, dossier: Dossier) -> list[AnnotationSet]:
    # Where several annotated, each one's work stays as it was, for agreement.
    done = {turn.user_id for turn in dossier.turns if turn.state == Assignment.State.DONE}
    return [
        own
        for own in dossier.sets
        if own.annotator
        and own.finished
        and own.gold_revision == gold.revision
        and not (len(done) > 1 and own.annotator_id in done)
        and access.has_role(own.annotator, dossier.document.project, Role.REVIEWER)
    ]


def _learn_from(project: Project, gold: list[Sequence[Item]]) -> None:
    if observe(project.schema, gold) != project.schema:
        schemas.change(project, lambda schema: observe(schema, gold))
    transaction.on_commit(lambda: training.retrain_if_due(project), robust=True)

"""The order in which documents are worked through."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from annotator.models import Assignment, Document, Job, Project
from annotator.models.prepared import prepared
from annotator.services import assignments, jobs, revisions
from annotator.services.access import Member

# So that ranking takes about a minute at most, however large the project.
_MOST_RANKED, _CHARACTERS_READ, _MOST_CHARACTERS = 2000, 10_000, 2_500_000


def neighbours(document: Document) -> tuple[int | None, int | None]:
    [found] = _neighbours(document.project_id, document.pk)
    return found


def take_next(member: Member, after: int = 0) -> int | None:
    """Hand the member a document. Its slot is theirs until they finish, skip or abandon it."""
    assignments.release_abandoned(member.project)
    while found := upcoming(member, after, 1):
        document = Document.with_removed.get(pk=found[0])
        document.project = member.project
        with transaction.atomic():
            revisions.lock(document, even_removed=True)
            if not document.removed_at and assignments.claim(document, member.user):
                return document.pk
            assignments.settle(document)
    return None


def upcoming(member: Member, after: int, count: int) -> list[int]:
    """What the member holds, then what others began and needs more people, then what is new.

    Each part goes round past the end. Where the project is ordered by learning, the ranked new
    ones come before the other new ones.
    """
    found: dict[int, None] = {}
    # Asked apart, each is one step along an index. Joined by OR they scan the project.
    for part in ("held after", "held before", "short", "ranked", "new after", "new before"):
        if len(found) < count and (part != "ranked" or member.project.order_by_learning):
            ids = _part(member.project.pk, member.user.pk, after, part=part, count=count)
            found.update(dict.fromkeys(ids))
    return list(found)[:count]


def held_by(member: Member) -> QuerySet[Assignment]:
    """The member's open turns, on documents that still need them."""
    return _held(member.project.pk, member.user.pk)


def request_ranking(project: Project) -> None:
    """Rank the new documents again, where the project is ordered by learning."""
    if project.order_by_learning and (version := project.active_model_id):
        jobs.enqueue(project, Job.Kind.RANK, {"version": version}, key=f"rank-{version}")


def texts_to_rank(project: Project) -> dict[int, str]:
    """The openings of a sample of the new documents, which stays the same as it is used up."""
    sample = project.documents.filter(status=Document.Status.NEW).order_by("text_hash", "pk")
    chosen = sample.filter(pk__in=sample.values("pk")[:_MOST_RANKED])
    texts, room = {}, _MOST_CHARACTERS
    for pk, text in chosen.values_list("pk", Left("text", _CHARACTERS_READ)):
        if (room := room - len(text)) >= 0:
            texts[pk] = text
    return texts


def store_ranks(project: Project, ids: Sequence[int]) -> None:
    project.documents.filter(rank__isnull=False).update(rank=None)
    ranked = [Document(pk=pk, rank=rank) for rank, pk in enumerate(ids)]
    Document.objects.bulk_update(ranked, ["rank"], batch_size=200)


@prepared
def _neighbours(project_id: int, key: int) -> "QuerySet[Project, tuple[int | None, int | None]]":
    documents = Document.objects.filter(project=project_id)
    before, after = _ids(documents.filter(pk__lt=key), "-pk"), _ids(documents.filter(pk__gt=key))
    one_row = Project.with_removed.filter(pk=project_id)
    return one_row.values_list(Subquery(before[:1]), Subquery(after[:1]))


@prepared
def _part(
    project_id: int, user_id: int, after: int, *, part: str, count: int
) -> "QuerySet[Any, int]":
    documents = Document.objects.filter(project=project_id).exclude(pk=after)
    turns = Assignment.objects.filter(user=user_id, document=OuterRef("pk"))
    had = turns.exclude(state=Assignment.State.RELEASED)
    new = documents.filter(status=Document.Status.NEW)
    held = _held(project_id, user_id).values_list("document", flat=True).order_by("document")
    parts: dict[str, QuerySet[Any, int]] = {
        "held after": held.filter(document__gt=after),
        "held before": held.filter(document__lt=after),
        "short": _ids(documents.filter(~Exists(had), short_handed=True)),
        "ranked": _ids(new.filter(rank__isnull=False), "rank"),
        "new after": _ids(new.filter(pk__gt=after)),
        "new before": _ids(new.filter(pk__lt=after)),
    }
    return parts[part][:count]


def _held(project_id: int, user_id: int) -> QuerySet[Assignment]:
    turns = Assignment.objects.filter(project=project_id, user=user_id, state=Assignment.State.OPEN)
    return turns.filter(document__removed_at=None).exclude(document__status=Document.Status.GOLD)


def _ids(documents: QuerySet[Document], order: str = "pk") -> "QuerySet[Document, int]":
    return documents.order_by(order).values_list("pk", flat=True)

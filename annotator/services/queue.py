"""The order in which documents are worked through."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from annotator.models import Assignment, Document, Job, Project
from annotator.services import assignments, jobs, revisions
from annotator.services.access import Member

# So that ranking takes about a minute at most, however large the project.
_MOST_RANKED, _CHARACTERS_READ, _MOST_CHARACTERS = 2000, 10_000, 2_500_000


def neighbours(document: Document) -> tuple[int | None, int | None]:
    documents = Document.objects.filter(project_id=document.project_id)
    before = _ids(documents.filter(pk__lt=document.pk), "-pk")
    return before.first(), _ids(documents.filter(pk__gt=document.pk)).first()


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
    documents = member.project.documents.exclude(pk=after)
    turns = Assignment.objects.filter(user=member.user)
    had = turns.filter(document=OuterRef("pk")).exclude(state=Assignment.State.RELEASED)
    short_handed = documents.filter(~Exists(had), short_handed=True)
    new = documents.filter(status=Document.Status.NEW)
    held = held_by(member).values_list("document", flat=True).order_by("document")
    ranked = new.filter(rank__isnull=False) if member.project.order_by_learning else new.none()
    # Asked apart, each is one step along an index. Joined by OR they scan the project.
    parts = [
        held.filter(document__gt=after),
        held.filter(document__lt=after),
        _ids(short_handed),
        _ids(ranked, "rank"),
        _ids(new.filter(pk__gt=after)),
        _ids(new.filter(pk__lt=after)),
    ]
    found: dict[int, None] = {}
    for part in parts:
        if len(found) < count:
            found.update(dict.fromkeys(part[:count]))
    return list(found)[:count]


def held_by(member: Member) -> QuerySet[Assignment]:
    """The member's open turns, on documents that still need them."""
    turns = member.project.assignments.filter(user=member.user, state=Assignment.State.OPEN)
    return turns.filter(document__removed_at=None).exclude(document__status=Document.Status.GOLD)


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


def _ids(documents: QuerySet[Document], order: str = "pk") -> "QuerySet[Document, int]":
    return documents.order_by(order).values_list("pk", flat=True)

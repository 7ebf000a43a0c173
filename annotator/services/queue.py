"""The order in which documents are worked through."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left

from annotator.models import AnnotationSet, Document, Job, Project
from annotator.services import jobs
from annotator.services.access import Member

# So that ranking takes about a minute at most, however large the project.
_MOST_RANKED, _CHARACTERS_READ, _MOST_CHARACTERS = 2000, 10_000, 2_500_000


def neighbours(document: Document) -> tuple[int | None, int | None]:
    documents = Document.objects.filter(project_id=document.project_id)
    before = _first(documents.filter(pk__lt=document.pk), 1, "-pk")
    after = _first(documents.filter(pk__gt=document.pk), 1)
    return next(iter(before), None), next(iter(after), None)


def next_to_do(member: Member, after: int = 0) -> int | None:
    return next(iter(upcoming(member, after, 1)), None)


def upcoming(member: Member, after: int, count: int) -> list[int]:
    """The next documents that are new or that the member has started, going round past the end.

    Where the project is ordered by learning, the ranked ones come first.
    """
    documents = Document.objects.filter(project=member.project)
    own = AnnotationSet.objects.filter(document=OuterRef("pk"), annotator=member.user)
    # Asked apart, each is one step along an index. Joined by OR they scan the project.
    new = documents.filter(status=Document.Status.NEW)
    started = documents.filter(Exists(own), status=Document.Status.STARTED)
    found: list[int] = []
    if member.project.order_by_learning:
        ranked = new.filter(rank__isnull=False).exclude(pk=after)
        found = _first(started.exclude(pk=after), count) + _first(ranked, count, "rank")
    for side in ("pk__gt", "pk__lt"):
        if len(found) < count:
            parts = (part.filter(**{side: after}).exclude(pk__in=found) for part in (new, started))
            found += sorted(pk for part in parts for pk in _first(part, count))
    return found[:count]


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


def _first(documents: QuerySet[Document], count: int, order: str = "pk") -> list[int]:
    return list(documents.order_by(order).values_list("pk", flat=True)[:count])

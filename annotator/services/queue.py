"""The order in which documents are worked through."""

from django.db.models import Exists, OuterRef, QuerySet

from annotator.models import AnnotationSet, Document
from annotator.services.access import Member


def neighbours(document: Document) -> tuple[int | None, int | None]:
    documents = Document.objects.filter(project_id=document.project_id)
    return _first(documents.filter(pk__lt=document.pk), "-pk"), _first(
        documents.filter(pk__gt=document.pk)
    )


def next_to_do(member: Member, after: int = 0) -> int | None:
    """The next document that is new or that the member has started, going round past the end."""
    documents = Document.objects.filter(project=member.project)
    own = AnnotationSet.objects.filter(document=OuterRef("pk"), annotator=member.user)
    # Asked apart, each is one step along an index. Joined by OR they scan the project.
    open_to_member = (
        documents.filter(status=Document.Status.NEW),
        documents.filter(Exists(own), status=Document.Status.STARTED),
    )
    for side in ("pk__gt", "pk__lt"):
        if found := [pk for part in open_to_member if (pk := _first(part.filter(**{side: after})))]:
            return min(found)
    return None


def _first(documents: QuerySet[Document], order: str = "pk") -> int | None:
    return documents.order_by(order).values_list("pk", flat=True).first()

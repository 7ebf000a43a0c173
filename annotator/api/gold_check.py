"""Likely mistakes in the gold."""

from collections.abc import Iterator

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from msgspec.structs import asdict

from annotator.api.disputes import Dispute, dispute
from annotator.api.endpoints import endpoint
from annotator.api.jobs import JobState, state_of
from annotator.api.paging import Page, Paging, page_of
from annotator.api.protocol import Id, Input
from annotator.models import Document, Doubt, Role
from annotator.services import doubts
from annotator.services.access import Member
from mlcore.evaluation.outcomes import Kind


class MistakeQuery(Paging):
    kind: Kind | None = None
    dismissed: bool = False


class Dismissal(Input):
    dismissed: bool


class Mistake(Dispute):
    id: int
    dismissed: bool


@endpoint(Role.ADMIN, 202)
def check(member: Member) -> JobState:
    """Look for likely mistakes in the gold."""
    return state_of(doubts.request_audit(member))


@endpoint(Role.ADMIN)
def listing(request: HttpRequest, member: Member, query: MistakeQuery) -> Page[Mistake]:
    """The likely mistakes that still stand, the surest first."""
    found = doubts.standing(member.project).filter(dismissed=query.dismissed)
    return page_of(request, query, found.filter(kind=query.kind) if query.kind else found, _shown)


@endpoint(Role.ADMIN)
def dismiss(member: Member, doubt_id: Id, body: Dismissal) -> None:
    """Dismiss a likely mistake, or list it again."""
    doubt = get_object_or_404(member.project.doubts, pk=doubt_id)
    doubt.dismissed = body.dismissed
    doubt.save(update_fields=["dismissed"])


def _shown(some: list[Doubt]) -> Iterator[Mistake]:
    documents = Document.with_removed.in_bulk({one.document_id for one in some})
    for one in some:
        document = documents[one.document_id]
        fields = asdict(dispute(document.pk, document.name, document.text, one.match))
        fields["confidence"] = one.confidence
        yield Mistake(**fields, id=one.pk, dismissed=one.dismissed)

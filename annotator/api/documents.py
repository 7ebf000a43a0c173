"""A document with one person's annotations: fetching, editing and finishing."""

import re
from typing import Annotated, Any, cast

import msgspec
from django.contrib.auth.models import User
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.protocol import body_of, failure
from annotator.models import AnnotationSet, Document
from annotator.services import access, annotating, queue, suggesting
from annotator.services.access import Member
from mlcore.edits import ConflictError, Operation


class EditBatch(msgspec.Struct, forbid_unknown_fields=True):
    batch: Annotated[str, msgspec.Meta(min_length=1, max_length=64, pattern=r"^[^\x00]*\Z")]
    base_revision: int
    operations: list[Operation]


class Finish(msgspec.Struct, forbid_unknown_fields=True):
    revision: int
    replace_gold: bool = False


def document_state(member: Member, document: Document, *, ahead: bool = False) -> dict[str, Any]:
    """Nobody is waiting for a document that is fetched `ahead`, so that starts no job."""
    work = annotating.work_on(member, document)
    previous, following = queue.neighbours(document)
    reads = not ahead and member.project.active_model_id is not None
    upcoming = queue.upcoming(member, document.pk, suggesting.DOCUMENTS_AHEAD if reads else 1)
    offered = suggesting.suggestions_for(document, work, ask=not ahead)
    if reads:
        suggesting.read_ahead(member.project, [*upcoming, *filter(None, [following])])
    return {
        "id": document.pk,
        "name": document.name,
        "text": document.text,
        "meta": document.meta,
        "url": document.get_absolute_url(),
        "status": document.status,
        "finished": work.own.finished,
        "notice": annotating.notice(member, work),
        **_saved(work.own),
        "suggestions": offered,
        "previous": previous,
        "next": following,
        "next_to_do": next(iter(upcoming), None),
    }


@api_view(["GET"])
def fetch(request: Request, document_id: int) -> Response:
    return Response(document_state(*_open(request, document_id), ahead="ahead" in request.GET))


@api_view(["GET"])
def suggestions(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    work, model = annotating.work_on(member, document), request.GET.get("model", "")
    known = int(model) if re.fullmatch(r"[0-9]{1,9}", model) else None
    ask = "ahead" not in request.GET
    return Response(suggesting.suggestions_for(document, work, known=known, ask=ask))


@api_view(["POST"])
def edits(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, EditBatch)
    try:
        own, stale = annotating.save_edits(
            member, document, body.batch, body.base_revision, body.operations
        )
    except ConflictError as error:
        return _conflict(member, document, error, error.ids)
    return Response(
        {"revision": own.revision, "status": document.status, **(_saved(own) if stale else {})}
    )


@api_view(["POST"])
def finish(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, Finish)
    try:
        work = annotating.finish(member, document, body.revision, replace_gold=body.replace_gold)
    except annotating.StaleRevisionError as error:
        return _conflict(member, document, error, [])
    except annotating.GoldChangedError as error:
        return failure(409, "gold_changed", error)
    return Response(
        {
            "status": document.status,
            "notice": annotating.notice(member, work),
            "next_to_do": queue.next_to_do(member, after=document.pk),
        }
    )


def _open(request: Request, document_id: int) -> tuple[Member, Document]:
    return access.document_for(cast(User, request.user), document_id)


def _conflict(member: Member, document: Document, error: Exception, ids: list[str]) -> Response:
    own = annotating.work_on(member, document).own
    return failure(409, "conflict", error, conflicts=ids, **_saved(own))


def _saved(own: AnnotationSet) -> dict[str, Any]:
    return {"revision": own.revision, "entries": list(own.entries.values())}

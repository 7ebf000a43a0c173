"""A document with one person's annotations: fetching, editing, finishing and skipping."""

import re
from typing import Annotated, cast

import msgspec
from django.contrib.auth.models import User
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import states
from annotator.api.editing import EditBatch, Finish, conflict, saved
from annotator.api.protocol import body_of
from annotator.models import Comment, Document
from annotator.services import access, annotating, comments, queue, revisions, suggesting
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.edits import ConflictError


class Words(msgspec.Struct, forbid_unknown_fields=True):
    text: str = ""
    place: Fragment | None = None


class Resolution(msgspec.Struct, forbid_unknown_fields=True):
    comment: Annotated[int, msgspec.Meta(ge=0, le=2**62)]
    answer: str = ""


@api_view(["GET"])
def fetch(request: Request, document_id: int) -> Response:
    return Response(states.to_annotate(*_open(request, document_id), ahead="ahead" in request.GET))


@api_view(["GET"])
def suggestions(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    work, model = annotating.work_on(member, document), request.GET.get("model", "")
    known = int(model) if re.fullmatch(r"[0-9]{1,9}", model) else None
    ask = "ahead" not in request.GET and not document.removed_at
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
        return conflict(annotating.work_on(member, document).own, error, error.ids)
    return saved(document, own, stale)


@api_view(["POST"])
def finish(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, Finish)
    try:
        work = annotating.finish(member, document, body.revision, replace_gold=body.replace_gold)
    except revisions.StaleRevisionError as error:
        return conflict(annotating.work_on(member, document).own, error, [])
    return _going_on(member, document, annotating.notice(member, document, work))


@api_view(["POST"])
def skip(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    annotating.skip(member, document, body_of(request, Words).text)
    return _going_on(member, document, "")


@api_view(["POST"])
def ask(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, Words)
    comments.add(member, document, Comment.Kind.QUESTION, body.text, body.place)
    return Response({}, 201)


@api_view(["POST"])
def resolve(request: Request, document_id: int) -> Response:
    member, _ = _open(request, document_id)
    body = body_of(request, Resolution)
    comments.resolve(member, body.comment, body.answer)
    return Response({})


def _open(request: Request, document_id: int) -> tuple[Member, Document]:
    return access.document_for(cast(User, request.user), document_id)


def _going_on(member: Member, document: Document, notice: str) -> Response:
    following = queue.take_next(member, after=document.pk)
    return Response({"status": document.status, "notice": notice, "next_to_do": following})

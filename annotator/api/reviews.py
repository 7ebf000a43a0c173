"""A document's review: the reviewers' draft, approving it, and sending the document back."""

from typing import cast

import msgspec
from django.contrib.auth.models import User
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import states
from annotator.api.editing import EditBatch, Finish, conflict, saved
from annotator.api.protocol import body_of
from annotator.models import Comment, Document, Role
from annotator.services import access, comments, projects, reviewing, revisions
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.edits import ConflictError
from mlcore.errors import UserError


class Message(msgspec.Struct, forbid_unknown_fields=True):
    to: list[str] | None = None
    text: str = ""
    place: Fragment | None = None


@api_view(["GET"])
def fetch(request: Request, document_id: int) -> Response:
    return Response(states.to_review(*_open(request, document_id)))


@api_view(["POST"])
def edits(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, EditBatch)
    try:
        draft, stale = reviewing.save_edits(
            member, document, body.batch, body.base_revision, body.operations
        )
    except ConflictError as error:
        return conflict(reviewing.review_of(document).draft, error, error.ids)
    return saved(document, draft, stale)


@api_view(["POST"])
def approve(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, Finish)
    try:
        reviewing.approve(member, document, body.revision, body.replace_gold)
    except revisions.StaleRevisionError as error:
        return conflict(reviewing.review_of(document).draft, error, [])
    return _going_on(member, document)


@api_view(["POST"])
def comment(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body, people = body_of(request, Message), projects.people_in(member.project)
    if not body.to:
        raise UserError("Choose who should read it.")
    to = {projects.user_among(people, name, "is not a member") for name in body.to}
    comments.add(member, document, Comment.Kind.COMMENT, body.text, body.place, to)
    return Response({}, 201)


@api_view(["POST"])
def send_back(request: Request, document_id: int) -> Response:
    member, document = _open(request, document_id)
    body = body_of(request, Message)
    if not reviewing.send_back(member, document, body.to, body.text, body.place):
        raise UserError("No member has marked this document done, so it cannot go back to anyone.")
    return _going_on(member, document)


def _open(request: Request, document_id: int) -> tuple[Member, Document]:
    return access.document_for(cast(User, request.user), document_id, Role.REVIEWER)


def _going_on(member: Member, document: Document) -> Response:
    following = reviewing.next_waiting(member.project, document.pk)
    return Response({"status": document.status, "notice": "", "next_to_do": following})

"""Reviewing: what waits, the reviewers' draft, approving it, and sending a document back."""

from datetime import datetime

import msgspec
from django.http import HttpRequest
from rest_framework.response import Response

from annotator.api import documents, editing, states
from annotator.api.editing import Conflict, DocumentState, Done, EditBatch, Finish, GoingOn, Saved
from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Input
from annotator.models import Comment, Document, Role
from annotator.services import bulk, comments, projects, reviewing, revisions, verdicts
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.edits import ConflictError
from mlcore.errors import UserError


class Message(Input):
    to: list[str] | None = None
    text: str = ""
    place: Fragment | None = None


class WaitingQuery(Paging):
    worst_first: bool = False


class OpenComment(msgspec.Struct):
    id: int
    document: int
    name: str
    kind: str
    author: str
    text: str
    place: Fragment | None
    created_at: datetime


@endpoint(Role.REVIEWER)
def waiting(request: HttpRequest, member: Member, query: WaitingQuery) -> Page[documents.Listed]:
    """The documents that wait for review."""
    found = reviewing.listed(member.project, worst_first=query.worst_first)
    return documents.page_of_documents(request, member, query, found)


@endpoint(Role.REVIEWER)
def approve_agreed(member: Member) -> documents.Outcome:
    """Approve the documents on which all their annotators agree."""
    ids = list(reviewing.in_full_agreement(member.project).values_list("pk", flat=True))
    if not ids:
        return documents.Outcome("No document in full agreement is waiting.", None)
    return documents.outcome_of(bulk.request(member, "approve_agreed", ids))


@endpoint(Role.REVIEWER)
def questions(request: HttpRequest, member: Member, query: Paging) -> Page[OpenComment]:
    """The open questions, skips and flags for the reviewers, newest first."""
    return page_of(request, query, comments.waiting_for(member, reviewing=True), each(_comment))


@endpoint(Role.ANNOTATOR)
def own_comments(request: HttpRequest, member: Member, query: Paging) -> Page[OpenComment]:
    """The open comments for you, newest first."""
    return page_of(request, query, comments.waiting_for(member, reviewing=False), each(_comment))


@endpoint(Role.REVIEWER, answer=DocumentState)
def fetch(member: Member, document: Document) -> states.State:
    """A document's review.

    `entries` are the draft that the reviewers share. The annotators' marks come as suggestions.
    """
    return states.to_review(member, document)


@endpoint(Role.REVIEWER, answer=Saved, conflict=Conflict)
def edits(member: Member, document: Document, body: EditBatch) -> Saved | Response:
    """Change the draft."""
    try:
        draft, stale = reviewing.save_edits(
            member, document, body.batch, body.base_revision, body.operations
        )
    except ConflictError as error:
        return editing.conflict(reviewing.review_of(document).draft, error, error.ids)
    return editing.saved(document, draft, stale)


@endpoint(Role.REVIEWER, answer=GoingOn, conflict=Conflict)
def approve(member: Member, document: Document, body: Finish) -> GoingOn | Response:
    """Make the draft the gold, less what is undecided."""
    try:
        verdicts.approve(member, document, body.revision, body.replace_gold)
    except revisions.StaleRevisionError as error:
        return editing.conflict(reviewing.review_of(document).draft, error, [])
    return _going_on(member, document)


@endpoint(Role.REVIEWER, 201)
def comment(member: Member, document: Document, body: Message) -> Done:
    """Tell the members in `to` something about a document."""
    if not body.to:
        raise UserError("Choose who should read it.")
    people = projects.people_in(member.project)
    to = {projects.user_among(people, name, "is not a member") for name in set(body.to)}
    comments.add(member, document, Comment.Kind.COMMENT, body.text, body.place, to)
    return Done()


@endpoint(Role.REVIEWER)
def send_back(member: Member, document: Document, body: Message) -> GoingOn:
    """Send a document back to those in `to`, or else to all who did it."""
    if not verdicts.send_back(member, document, body.to, body.text, body.place):
        raise UserError("No member has marked this document done, so it cannot go back to anyone.")
    return _going_on(member, document)


def _going_on(member: Member, document: Document) -> GoingOn:
    return editing.going_on(document, "", reviewing.next_waiting(member.project, document.pk))


def _comment(one: Comment) -> OpenComment:
    where = one.document_id, one.document.name
    return OpenComment(
        one.pk, *where, one.kind, str(one.author), one.text, one.place, one.created_at
    )

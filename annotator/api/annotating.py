"""A document with one person's annotations: fetching, editing, finishing and skipping."""

import re

import msgspec
from rest_framework.response import Response

from annotator.api import editing, states
from annotator.api.editing import Conflict, DocumentState, Done, EditBatch, Finish, GoingOn, Saved
from annotator.api.endpoints import endpoint
from annotator.api.protocol import Id, Input
from annotator.models import Comment, Document, Role
from annotator.services import annotating, comments, queue, revisions, suggesting
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.edits import ConflictError


class Ahead(msgspec.Struct):
    ahead: str | None = None


class Known(Ahead):
    model: str = ""


class Words(Input):
    text: str = ""
    place: Fragment | None = None


class Resolution(Input):
    comment: Id
    answer: str = ""


@endpoint(Role.ANNOTATOR, answer=DocumentState)
def fetch(member: Member, document: Document, query: Ahead) -> states.State:
    """A document, with your own entries.

    It asks a worker for suggestions, unless `ahead` is there, with any value.
    """
    return states.to_annotate(member, document, ahead=query.ahead is not None)


@endpoint(Role.ANNOTATOR, answer=editing.Suggestions)
def suggestions(member: Member, document: Document, query: Known) -> suggesting.Suggestions:
    """A document's suggestions.

    `items` and `hints` are left out while the version `model` is live. `ahead` starts no job.
    """
    work = annotating.work_on(member, document)
    known = int(query.model) if re.fullmatch(r"[0-9]{1,9}", query.model) else None
    ask = query.ahead is None and not document.removed_at
    return suggesting.suggestions_for(document, work, known=known, ask=ask)


@endpoint(Role.ANNOTATOR, answer=Saved, conflict=Conflict)
def edits(member: Member, document: Document, body: EditBatch) -> Saved | Response:
    """Change your entries.

    The operations apply in order, all or none. A `batch` is applied once, so it is safe to repeat.
    """
    try:
        own, stale = annotating.save_edits(
            member, document, body.batch, body.base_revision, body.operations
        )
    except ConflictError as error:
        return editing.conflict(annotating.work_on(member, document).own, error, error.ids)
    return editing.saved(document, own, stale)


@endpoint(Role.ANNOTATOR, answer=GoingOn, conflict=Conflict)
def finish(member: Member, document: Document, body: Finish) -> GoingOn | Response:
    """Mark your entries done, and take the next document."""
    try:
        work = annotating.finish(member, document, body.revision, replace_gold=body.replace_gold)
    except revisions.StaleRevisionError as error:
        return editing.conflict(annotating.work_on(member, document).own, error, [])
    return _going_on(member, document, annotating.notice(member, document, work))


@endpoint(Role.ANNOTATOR)
def skip(member: Member, document: Document, body: Words) -> GoingOn:
    """Leave a document to others, with the reason as `text`, and take the next."""
    annotating.skip(member, document, body.text)
    return _going_on(member, document, "")


@endpoint(Role.ANNOTATOR, 201)
def ask(member: Member, document: Document, body: Words) -> Done:
    """Ask the reviewers a question."""
    comments.add(member, document, Comment.Kind.QUESTION, body.text, body.place)
    return Done()


@endpoint(Role.ANNOTATOR)
def resolve(member: Member, body: Resolution) -> Done:
    """Close a comment.

    A reviewer's `answer` goes to its author. An annotator can close only those by or for them.
    """
    comments.resolve(member, body.comment, body.answer)
    return Done()


def _going_on(member: Member, document: Document, notice: str) -> GoingOn:
    return editing.going_on(document, notice, queue.take_next(member, after=document.pk))

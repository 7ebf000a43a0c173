"""The document list, what is done to many documents at once, and the deleted ones."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.api import jobs
from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Id, Input, Short
from annotator.models import Document, Role
from annotator.services import bulk, document_lists, projects, queue, removal
from annotator.services.access import Member
from mlcore.errors import UserError

Standing = Literal["new", "started", "review", "gold", "mine"]
Action = Annotated[str, msgspec.Meta(extra_json_schema={"enum": list(bulk.ACTIONS)})]


class Filter(Input):
    """`mine` are those that you hold. `name` is a part of theirs, in any letter case."""

    status: Standing | None = None
    name: Short = ""


class ListQuery(Paging):
    status: Standing | None = None
    name: Short = ""


class BulkOrder(Input):
    """On the `documents` with these ids, or on all that fit the `filter`.

    `people` are the usernames to `assign` to, and `comment` goes with `send_back`.
    """

    action: Action
    documents: Annotated[list[Id], msgspec.Meta(max_length=100_000)] | None = None
    filter: Filter | None = None
    people: Annotated[list[Short], msgspec.Meta(max_length=1000)] = []
    comment: str = ""


class Turn(msgspec.Struct):
    user: str
    state: str


class Listed(msgspec.Struct):
    """An annotator gets only their own turn, and no count of `differences` between people."""

    id: int
    name: str
    status: Document.Status
    excerpt: str
    meta: dict[str, Any]
    turns: list[Turn]
    differences: int | None


class Deleted(msgspec.Struct):
    id: int
    name: str
    deleted_at: datetime | None


class Outcome(msgspec.Struct):
    """What was done or, for many documents, the `job` that will do it."""

    summary: str
    job: jobs.JobState | None


class Taken(msgspec.Struct):
    """Null when nothing is left for you."""

    document: int | None


@endpoint(Role.ANNOTATOR)
def listing(request: HttpRequest, member: Member, query: ListQuery) -> Page[Listed]:
    """A project's documents, oldest first.

    The status `mine` gives those that you hold. `name` is a part of theirs, in any letter case.
    """
    return page_of_documents(request, member, query, _fitting(member, query))


@endpoint(Role.ANNOTATOR)
def take_next(member: Member) -> Taken:
    """Take the next document to annotate.

    It is yours until you finish, skip or abandon it.
    """
    return Taken(queue.take_next(member))


@endpoint(Role.REVIEWER)
def act(member: Member, body: BulkOrder) -> Outcome:
    """Do one thing to many documents.

    `delete`, `restore` and `settle` need the admin role. `restore` takes ids and no filter.
    """
    if body.action not in bulk.ACTIONS:
        raise UserError(f"The actions are: {', '.join(bulk.ACTIONS)}.")
    if (body.documents is None) == (body.filter is None):
        raise UserError("Send either documents or a filter.")
    if body.filter and body.action == "restore":
        raise UserError("A filter finds no deleted documents. Send their ids.")
    everyone = projects.people_in(member.project)
    people = [projects.user_among(everyone, one, "is not a member").pk for one in set(body.people)]
    found = _fitting(member, body.filter).values_list("pk", flat=True) if body.filter else ()
    if not (ids := body.documents or list(found)):
        raise UserError("That is no document at all.")
    return outcome_of(bulk.request(member, body.action, ids, people, body.comment))


@endpoint(Role.ADMIN)
def deleted(request: HttpRequest, member: Member, query: Paging) -> Page[Deleted]:
    """The deleted documents that can still be restored."""
    rows = removal.deleted_documents(member.project).values_list("pk", "name", "removed_at")
    return page_of(request, query, rows, each(lambda row: Deleted(*row)))


def page_of_documents(
    request: HttpRequest, member: Member, query: Paging, documents: QuerySet[Document]
) -> Page[Listed]:
    def listed(one: Any) -> Listed:
        turns = [Turn(turn.user.username, turn.state) for turn in one.turns]
        differences = one.differences if member.can_review and one.opinions > 1 else None
        return Listed(one.pk, one.name, one.status, one.excerpt, one.meta, turns, differences)

    ids = documents.values_list("pk", flat=True)
    return page_of(request, query, ids, lambda some: map(listed, document_lists.rows(member, some)))


def outcome_of(done: bulk.Outcome) -> Outcome:
    return Outcome(done.summary, jobs.state_of(done.job) if done.job else None)


def _fitting(member: Member, wanted: Filter | ListQuery) -> QuerySet[Document]:
    return document_lists.filtered(member, wanted.status or "", wanted.name)

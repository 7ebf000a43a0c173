"""Searching texts and annotations, and fixing a phrase across the gold."""

from datetime import datetime
from typing import Annotated

import msgspec
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, next_address, page_of
from annotator.api.protocol import Id, Input, Short, valid
from annotator.forms.search import SearchForm
from annotator.models import Document, Fix, Role
from annotator.services import consistency, fixing, indexing, projects, searching
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.errors import UserError
from mlcore.suggesting.known_phrases import LONGEST_PHRASE

Phrase = Annotated[
    str, msgspec.Meta(pattern=r"^[^\x00]*\Z", min_length=1, max_length=LONGEST_PHRASE)
]
_CONTEXT = 60


class SearchQuery(Input):
    phrase: str = ""
    type: str = ""
    relation: str = ""
    annotator: Short = ""
    gold: bool = False
    status: str = ""
    origin: str = ""
    after: Id = 0


class PlaceQuery(Input):
    phrase: Phrase
    after: Id = 0


class FixOrder(Input):
    """Give the span type `to`, or with null no label, to the `places` with these keys."""

    phrase: Phrase
    to: str | None
    places: Annotated[list[Short], msgspec.Meta(max_length=20_000)]


class Label(msgspec.Struct):
    """With no `annotator`, it is the gold's."""

    type: str
    origin: str
    annotator: str | None


class Hit(msgspec.Struct):
    """`other` is a link's target. `context` is the text before, at and after the `place`."""

    place: Fragment
    other: Fragment | None
    context: tuple[str, str, str]
    labels: list[Label]


class Found(msgspec.Struct):
    """A document's first 20 hits, and how many `more` it has."""

    document: int
    name: str
    hits: list[Hit]
    more: int


class Place(msgspec.Struct):
    """`types` are those of the gold's spans on exactly these words."""

    key: str
    document: int
    name: str
    place: Fragment
    context: tuple[str, str, str]
    types: list[str]


class SearchPage(Page[Found]):
    """Until all is `indexed`, which a job sees to, the latest changes may be missing."""

    indexed: bool


class PlacePage(Page[Place]):
    """Until all is `indexed`, which a job sees to, the latest documents may be missing."""

    indexed: bool


class FixSummary(msgspec.Struct):
    id: int
    summary: str
    author: str
    undone: bool
    created_at: datetime


class Undone(msgspec.Struct):
    """`left` counts the documents that stay as they are, since they have changed there since."""

    left: int


@endpoint(Role.ANNOTATOR)
def search(request: HttpRequest, member: Member, query: SearchQuery) -> SearchPage:
    """Find words and annotations.

    `type` is a span's, and `relation` a link's or a role's. `annotator` keeps to one username's
    work, and `gold` to the gold. An annotator finds only their own annotations.
    """
    form = valid(SearchForm(member, query.given() | {"whose": _whose(member, query)}))
    if not any(form.cleaned_data.values()):
        raise UserError("Send a phrase, or at least one filter.")
    indexed = indexing.catch_up(member.project)
    page = searching.search(member, searching.Query(**form.cleaned_data), query.after)
    names = page.usernames()
    found = [_found(document, hits, names) for document, hits in page.found]
    return SearchPage(None, next_address(request, "after", page.after), found, indexed)


@endpoint(Role.REVIEWER)
def places(request: HttpRequest, member: Member, query: PlaceQuery) -> PlacePage:
    """Each place of a phrase in the gold."""
    indexed = indexing.catch_up(member.project)
    found, after = consistency.places_of(member.project, query.phrase, query.after)
    return PlacePage(None, next_address(request, "after", after), list(map(_place, found)), indexed)


@endpoint(Role.REVIEWER)
def fixes(request: HttpRequest, member: Member, query: Paging) -> Page[FixSummary]:
    """The fixes, newest first."""
    found = member.project.fixes.select_related("author").order_by("-pk")
    return page_of(request, query, found, each(_fix))


@endpoint(Role.REVIEWER, 201)
def fix(member: Member, body: FixOrder) -> FixSummary:
    """Give a phrase one label, or none, at some of its places.

    Links that cannot stay are removed.
    """
    wanted = member.project.schema.in_use().span_type(body.to or "")
    if body.to is not None and wanted is None:
        raise UserError(f"The project has no span type {body.to[:100]} in use.")
    made = fixing.apply(member, body.phrase, wanted, body.places)
    consistency.report(member.project, again=True)
    return _fix(made)


@endpoint(Role.REVIEWER)
def undo(member: Member, fix_id: Id) -> Undone:
    """Take a fix back."""
    left = fixing.undo(member, get_object_or_404(member.project.fixes, pk=fix_id))
    consistency.report(member.project, again=True)
    return Undone(left)


def _whose(member: Member, query: SearchQuery) -> str:
    if query.gold and query.annotator:
        raise UserError("Search either the gold or one annotator's work.")
    if query.annotator == member.user.username:
        return str(member.user.pk)
    if not (query.gold or query.annotator):
        return ""
    if not member.can_review:
        raise PermissionDenied("An annotator can search only their own work.")
    if query.gold:
        return searching.GOLD
    people = projects.everyone_in(member.project)
    return str(projects.user_among(people, query.annotator, "is not in this project").pk)


def _found(document: Document, hits: list[searching.Hit], names: dict[int, str]) -> Found:
    shown = [
        Hit(
            hit.place,
            hit.other,
            _context(document.text, *hit.place),
            [Label(one.type, one.origin, names.get(one.annotator_id or 0)) for one in hit.mentions],
        )
        for hit in hits[: searching.MOST_IN_DOCUMENT]
    ]
    return Found(document.pk, document.name, shown, len(hits) - len(shown))


def _place(one: consistency.Place) -> Place:
    place, types = (one.start, one.end), sorted({span.type for span in one.spans})
    context = _context(one.document.text, *place)
    return Place(one.key, one.document_id, one.document.name, place, context, types)


def _context(text: str, start: int, end: int) -> tuple[str, str, str]:
    return text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]


def _fix(one: Fix) -> FixSummary:
    return FixSummary(one.pk, one.summary, one.author.username, one.undone, one.created_at)

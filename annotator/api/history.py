"""A document's past: its log, its sets at any revision, and corrections of its text."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from django.http import HttpRequest

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, next_address, page_of
from annotator.api.protocol import Id, Input
from annotator.models import AnnotationSet, Document, Role
from annotator.services import corrections, history, lookups
from annotator.services.access import Member
from mlcore.edits import Entry


class Before(Input):
    before: Annotated[datetime, msgspec.Meta(tz=True)] | None = None

    def __post_init__(self) -> None:
        # PostgreSQL refuses some of the offsets that RFC 3339 allows.
        try:
            self.before = self.before and self.before.astimezone(UTC)
        except OverflowError as error:
            raise ValueError("`before` is out of range") from error


class At(Input):
    revision: Id | None = None


class Restoring(Input):
    revision: Id


class Correction(Input):
    text: Annotated[str, msgspec.Meta(min_length=1)]


class Change(msgspec.Struct):
    """Only an edit has a `set` and a `revision`. `more` counts the `details` that are left out."""

    when: datetime
    author: str
    deed: str
    details: list[str]
    more: int
    set: int | None
    revision: int | None


class SetSummary(msgspec.Struct):
    """The log goes back to `first_revision`."""

    id: int
    kind: Literal["person", "gold", "draft"]
    annotator: str | None
    finished: bool
    first_revision: int
    revision: int


class SetState(msgspec.Struct):
    revision: int
    entries: list[Entry]


class Corrected(msgspec.Struct):
    """The id of the new `document`, and how many annotations the change touches."""

    document: int
    flagged: int


@endpoint(Role.ANNOTATOR)
def changes(
    request: HttpRequest, member: Member, document: Document, query: Before
) -> Page[Change]:
    """Who changed what, newest first.

    An annotator gets only their own changes.
    """
    found = history.changes(member, document, query.before)
    shown = found[: history.PAGE_SIZE]
    older = shown[-1].when.isoformat() if len(found) > len(shown) else None
    return Page(None, next_address(request, "before", older), list(map(_change, shown)))


@endpoint(Role.ANNOTATOR)
def sets(
    request: HttpRequest, member: Member, document: Document, query: Paging
) -> Page[SetSummary]:
    """A document's sets: each person's, the gold, and the review's draft.

    An annotator gets only their own.
    """
    return page_of(request, query, history.sets_for(member, document).order_by("pk"), each(_set))


@endpoint(Role.ANNOTATOR)
def state(member: Member, document: Document, set_id: Id, query: At) -> SetState:
    """A set's entries, now or at a revision."""
    annotations, revision = lookups.set_at(member, document, set_id, query.revision)
    return SetState(revision, list(history.state_at(annotations, revision).values()))


@endpoint(Role.ANNOTATOR)
def restore(member: Member, document: Document, set_id: Id, body: Restoring) -> SetSummary:
    """Bring a set back to a revision, as a new revision."""
    annotations, revision = lookups.set_at(member, document, set_id, body.revision)
    history.restore(member, document, set_id, revision)
    sets = history.sets_for(member, document.latest())
    return _set(sets.get(annotator=annotations.annotator, is_draft=annotations.is_draft))


@endpoint(Role.ADMIN, 201)
def correct_text(member: Member, document: Document, body: Correction) -> Corrected:
    """Correct a document's text.

    That makes a document with a new id, and the annotations move to it.
    """
    new, flagged = corrections.correct(member, document, body.text)
    return Corrected(new.pk, flagged)


@endpoint(Role.ADMIN, 201)
def go_back(member: Member, document: Document) -> Corrected:
    """Go back to this earlier text of a document, and to its annotations."""
    return Corrected(history.go_back_to(member, document).pk, 0)


def _change(one: history.Change) -> Change:
    edit = (one.edit.annotation_set_id, one.edit.revision) if one.edit else (None, None)
    return Change(one.when, one.author, one.deed, one.details, one.more, *edit)


def _set(one: AnnotationSet) -> SetSummary:
    return SetSummary(
        id=one.pk,
        kind="person" if one.annotator else "draft" if one.is_draft else "gold",
        annotator=one.annotator.username if one.annotator else None,
        finished=one.finished or not (one.annotator or one.is_draft),
        first_revision=one.first_revision,
        revision=one.revision,
    )

"""What annotating and reviewing send and get alike."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, UnsetType
from rest_framework.response import Response

from annotator.api import states
from annotator.api.faults import Fault
from annotator.api.protocol import Input, failure
from annotator.models import AnnotationSet, Document
from mlcore.annotations import Fragment, Item
from mlcore.edits import Entry, Operation
from mlcore.suggesting.hints import LinkHint, SpanHint
from mlcore.suggesting.own_links import OwnLinks


class EditBatch(Input):
    # A colon marks the server's own batches in the log.
    batch: Annotated[str, msgspec.Meta(min_length=1, max_length=64, pattern=r"^[^\x00:]*\Z")]
    base_revision: int
    operations: list[Operation]


class Finish(Input):
    revision: int
    replace_gold: bool = False


class Saved(msgspec.Struct):
    """It has all the `entries` when the set has changed in other ways since `base_revision`."""

    revision: int
    status: Document.Status
    entries: list[Entry] | UnsetType = UNSET


class Conflict(msgspec.Struct):
    """With the code `conflict`, it has the ids at fault, and the set as it is saved."""

    error: Fault
    conflicts: list[str] | UnsetType = UNSET
    revision: int | UnsetType = UNSET
    entries: list[Entry] | UnsetType = UNSET


class GoingOn(msgspec.Struct):
    """The document's new status, and the id of the one to work on next."""

    status: Document.Status
    notice: str
    next_to_do: int | None


class Done(msgspec.Struct):
    pass


class Hints(msgspec.Struct):
    """What else the model weighed."""

    spans: list[SpanHint] = []
    links: list[LinkHint] = []
    nestings: list[tuple[str, str]] | None = None


class Suggestions(msgspec.Struct):
    """While `state` is `waiting`, ask again.

    In a review, `items` are the annotators' marks, and `said` has the `people` who made each.
    """

    state: Literal["ready", "waiting", "unavailable"]
    message: str
    items: list[Item] | UnsetType = UNSET
    hints: Hints | UnsetType = UNSET
    model: int | UnsetType | None = UNSET
    links: OwnLinks | UnsetType = UNSET
    people: list[str] | UnsetType = UNSET
    said: dict[str, list[str]] | UnsetType = UNSET


class Remark(msgspec.Struct):
    """An open comment or, in a review, an `item` that is `kept` though nobody marks it now."""

    kind: str
    text: str
    place: Fragment | None
    id: int | UnsetType = UNSET
    author: str | UnsetType = UNSET
    to: str | UnsetType | None = UNSET
    item: str | UnsetType = UNSET


class DocumentState(msgspec.Struct):
    """A document with one set of entries. `previous` and `next` are its neighbours in the list."""

    id: int
    name: str
    text: str
    meta: dict[str, Any]
    url: str
    status: Document.Status
    finished: bool
    notice: str
    revision: int
    entries: list[Entry]
    suggestions: Suggestions
    comments: list[Remark]
    previous: int | None
    next: int | None
    next_to_do: int | None


def saved(document: Document, edited: AnnotationSet, stale: bool) -> Saved:
    entries = list(edited.entries.values()) if stale else UNSET
    return Saved(edited.revision, Document.Status(document.status), entries)


def going_on(document: Document, notice: str, following: int | None) -> GoingOn:
    return GoingOn(Document.Status(document.status), notice, following)


def conflict(edited: AnnotationSet, error: Exception, ids: list[str]) -> Response:
    return failure(409, "conflict", error, conflicts=ids, **states.saved(edited))

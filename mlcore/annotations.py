"""Everything that can be marked on a text. Offsets are code points, end exclusive."""

import secrets
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import count
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

# brat separates its fields with spaces and colons, so a name can hold neither.
NAME_PATTERN = r"^[^\s:\x00]+\Z"
MAX_NAME_LENGTH = 100

Id = Annotated[str, msgspec.Meta(pattern=r"^[^\s\x00]+\Z", max_length=300)]
Name = Annotated[str, msgspec.Meta(pattern=NAME_PATTERN, max_length=MAX_NAME_LENGTH)]
Fragment = tuple[int, int]
Origin = Literal[
    "hand", "imported", "suggested", "accepted", "bulk-accepted", "corrected", "agreed"
]


class Annotation(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    # They form no cycles, and a corpus has millions for the collector to walk.
    gc=False,
    forbid_unknown_fields=True,
    tag_field="kind",
    tag=str.lower,
):
    """What every item has. `model` is the number of the model version that suggested it."""

    id: Id
    type: Name
    origin: Origin = "hand"
    model: int | None = None
    confidence: float | None = None


class Span(Annotation, frozen=True, kw_only=True):
    fragments: Annotated[tuple[Fragment, ...], msgspec.Meta(min_length=1)]

    @property
    def start(self) -> int:
        return min(self.fragments)[0]

    @property
    def end(self) -> int:
        fragments = self.fragments
        return fragments[0][1] if len(fragments) == 1 else max(end for _, end in fragments)

    def fragment_outside(self, text_length: int) -> Fragment | None:
        """A fragment that is reversed or not in the text. brat allows one of no width."""
        for start, end in self.fragments:
            if not 0 <= start <= end <= text_length:
                return start, end
        return None

    def quote(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)


class Relation(Annotation, frozen=True, kw_only=True):
    source: Id
    target: Id
    roles: tuple[Name, Name] = ("Arg1", "Arg2")


class Event(Annotation, frozen=True, kw_only=True):
    """`arguments` are (role, id) pairs. A repeated role may carry a number, as in `Site2`.

    A suggested event has a confidence for each argument, since each is judged apart.
    """

    trigger: Id
    arguments: tuple[tuple[Name, Id], ...] = ()
    role_confidences: tuple[float, ...] = ()


class Equivalence(Annotation, frozen=True, kw_only=True):
    members: Annotated[tuple[Id, ...], msgspec.Meta(min_length=2)]


class Attribute(Annotation, frozen=True, kw_only=True):
    """An attribute with no value is a flag that is set."""

    target: Id
    value: str = ""


class Reference(Annotation, frozen=True, kw_only=True):
    target: Id
    database: Name
    key: Id
    text: str = ""


class Note(Annotation, frozen=True, kw_only=True):
    target: Id
    text: str


Item = Span | Relation | Event | Equivalence | Attribute | Reference | Note


def references_of(item: Annotation) -> tuple[str, ...]:
    """The ids of the items without which this one cannot stand."""
    match item:
        case Relation():
            return (item.source, item.target)
        case Event():
            return (item.trigger, *(target for _, target in item.arguments))
        case Equivalence():
            return item.members
        case Attribute() | Reference() | Note():
            return (item.target,)
    return ()


def depth_of(item: Annotation) -> int:
    """In this order an item comes after those that it needs, but for an event's arguments."""
    return {Span: 0, Event: 1, Relation: 2}.get(type(item), 3)


def with_ids(item: Item, rename: Callable[[str], str]) -> Item:
    """The item with its own id, and each id that it points to, renamed."""
    own = rename(item.id)
    match item:
        case Span():
            return replace(item, id=own)
        case Relation():
            return replace(item, id=own, source=rename(item.source), target=rename(item.target))
        case Event():
            arguments = tuple((role, rename(target)) for role, target in item.arguments)
            return replace(item, id=own, trigger=rename(item.trigger), arguments=arguments)
        case Equivalence():
            return replace(item, id=own, members=tuple(map(rename, item.members)))
    return replace(item, id=own, target=rename(item.target))


def new_id() -> str:
    """Like those that the editor gives to what is made by hand."""
    return f"h-{secrets.token_hex(8)}"


def free_ids(prefix: str, taken: Container[str]) -> Iterator[str]:
    """brat's ids with this prefix, from the lowest that is not taken."""
    return (key for number in count(1) if (key := f"{prefix}{number}") not in taken)


def spans_of(items: Iterable[Annotation]) -> list[Span]:
    return [item for item in items if isinstance(item, Span)]


def anchors_of(items: Iterable[Item]) -> dict[str, Span]:
    """The span that each span or event id stands for in the text."""
    items = list(items)
    anchors = {span.id: span for span in spans_of(items)}
    return anchors | {item.id: anchors[item.trigger] for item in items if isinstance(item, Event)}


def role_name(role: str) -> str:
    """A role without the number that brat gives to its repeats."""
    return role.rstrip("0123456789") or role

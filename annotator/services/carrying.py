"""Carrying a document's sets through a change of types or offsets, with every decision.

A decision's id is made from what was suggested or said, so it has to change when that does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from annotator.models import AnnotationSet, SuggestionSet
from annotator.models.documents import decode_entries
from annotator.services import revisions
from mlcore.annotations import Item, with_ids
from mlcore.edits import Approval, Entry, Rejection, items_of
from mlcore.opinions import Role, opinion_of
from mlcore.relabelling import without_repeats
from mlcore.schema import Schema
from mlcore.suggestions import as_suggestions, renamed_decision


@dataclass
class Carrier:
    """`texts` are the document's before and after. `merges` says that items may become the same."""

    change: Callable[[Entry], Entry]
    texts: tuple[str, str]
    schema: Schema
    merges: bool = False

    def __post_init__(self) -> None:
        self._suggested: dict[str, str] = {}

    def suggestions(self, stored: SuggestionSet) -> list[Item]:
        """Call this first, for each of the document's sets of suggestions."""
        items = items_of(decode_entries(stored.entries_json).values())
        changed, heirs = self._items(items)
        named = as_suggestions(changed, changed[0].model if changed else None)
        names = {old.id: new.id for old, new in zip(changed, named, strict=True)}
        self._suggested |= {key: names[heir] for key, heir in heirs.items() if heir in names}
        return named

    def entries(
        self, annotations: AnnotationSet, all_sets: Sequence[AnnotationSet]
    ) -> dict[str, Entry]:
        entries = annotations.entries
        items = self._items(items_of(entries.values()))[0]
        names = self._said(all_sets) if annotations.is_draft else self._suggested
        if annotations.is_draft:
            items = _renamed(items, names)
        decisions = (
            replace(self.change(entry), id=renamed_decision(entry.id, names))
            for entry in entries.values()
            if isinstance(entry, Rejection | Approval)
        )
        carried = revisions.by_id(items)
        return carried | {entry.id: entry for entry in decisions if entry.id not in carried}

    def _items(self, items: Sequence[Item]) -> tuple[list[Item], dict[str, str]]:
        changed = list(items_of(map(self.change, items)))
        if self.merges and changed != list(items):
            return without_repeats(changed)
        return changed, {item.id: item.id for item in changed}

    def _said(self, sets: Iterable[AnnotationSet]) -> dict[str, str]:
        """The new name for each mark of anyone."""
        names: dict[str, str] = {}
        for one in (one for one in sets if not one.is_draft):
            marks = opinion_of(self.texts[0], one.items, self.schema).marks
            items = [mark for mark in marks.values() if not isinstance(mark, Role)]
            names |= opinion_of(self.texts[1], items_of(map(self.change, items)), self.schema).names
        return names


def _renamed(items: Sequence[Item], names: Mapping[str, str]) -> list[Item]:
    """Where two would get one name, the second keeps its own."""
    ids = {item.id: item.id for item in items}
    taken = set(ids)
    for key in ids:
        if (name := names.get(key, key)) not in taken:
            ids[key] = name
            taken.add(name)
    return [with_ids(item, ids.__getitem__) for item in items]

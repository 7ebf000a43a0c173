"""Carrying a document's sets through a change of types or offsets, with every decision.

A decision's id is made from what was suggested or said, so it has to change when that does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from annotator.models import AnnotationSet, SuggestionSet
from annotator.models.documents import decode_entries
from annotator.services import revisions
from mlcore.annotations import Item, new_id, spans_of, with_ids
from mlcore.edits import Approval, Entry, Operation, Rejection, items_of
from mlcore.opinions import opinion_of
from mlcore.relabelling import without, without_repeats
from mlcore.schema import Schema
from mlcore.suggesting.suggestions import as_suggestions, renamed_decision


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

    def on_draft(
        self, operations: Sequence[Operation], sets: Sequence[AnnotationSet]
    ) -> list[Operation]:
        """A reviewer's edit from before the change, for the draft as it is after."""
        names = self._said(sets)

        def carried(entry: Entry | None) -> Entry | None:
            if isinstance(entry, Rejection | Approval):
                return replace(entry, id=renamed_decision(entry.id, names))
            return entry and with_ids(items_of([self.change(entry)])[0], lambda k: names.get(k, k))

        return [
            Operation(renamed_decision(one.id, names), carried(one.before), carried(one.after))
            for one in operations
        ]

    def _items(self, items: Sequence[Item]) -> tuple[list[Item], dict[str, str]]:
        changed = list(items_of(map(self.change, items)))
        if self.merges and changed != list(items):
            return without_repeats(changed)
        changed = without_emptied(items, changed)
        return changed, {item.id: item.id for item in changed}

    def _said(self, sets: Iterable[AnnotationSet]) -> dict[str, str]:
        """The new name for each mark of anyone."""
        names = {}
        for items in (one.items for one in sets):
            old = opinion_of(self.texts[0], items, self.schema).names
            new = opinion_of(self.texts[1], items_of(map(self.change, items)), self.schema).names
            names.update({old[key]: new[key] for key in old if key in new})
        return names


def without_emptied(old: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    """Less the spans whose words are all gone."""
    had_words = {span.id for span in spans_of(old) if span.start < span.end}
    return without(new, had_words & {span.id for span in spans_of(new) if span.start == span.end})


def _renamed(items: Sequence[Item], names: Mapping[str, str]) -> list[Item]:
    """Where two would get one name, it goes to the one that still says what the name does."""
    ids, taken = {}, set()
    for item in sorted(items, key=lambda item: item.origin == "corrected"):
        name = names.get(item.id, item.id)
        ids[item.id] = new_id() if name in taken else name
        taken.add(name)
    return [with_ids(item, ids.__getitem__) for item in items]

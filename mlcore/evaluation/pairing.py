"""Matching predicted documents with gold ones, when the two came from different files."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from mlcore.annotations import Fragment, Item, Span
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.wording import counted


def paired(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[list[tuple[Document, Sequence[Item]]], list[str]]:
    """Each gold document with its predictions, and remarks on those that have no partner.

    The text decides and the name breaks ties. Spacing plays no part, since IOB changes it.
    """
    by_text: defaultdict[str, dict[str, Document]] = defaultdict(dict)
    for document in predicted:
        by_text[_unspaced(document.text)][document.name] = document
    names = {document.name for document in predicted}
    gold_keys = {(document.name, _unspaced(document.text)) for document in gold}
    annotated = [document for document in gold if document.items is not None]
    if not annotated:
        raise UserError("GOLD has no annotated document.")
    pairs: list[tuple[Document, Sequence[Item]]] = []
    missing = []
    for document in annotated:
        twins = by_text[key := _unspaced(document.text)]
        spare = (name for name in twins if (name, key) not in gold_keys)
        match = twins.pop(document.name, None) or twins.pop(next(spare, ""), None)
        if match is None and document.name in names:
            raise UserError(f"{document.name} has different texts in GOLD and PRED.")
        if match is None:
            missing.append(f"PRED lacks {document.name}, so its annotations count as missed.")
        pairs.append((document, _moved(match, document.text) if match else ()))
    if len(missing) == len(pairs):
        raise UserError("GOLD and PRED have no text in common.")
    if extra := sum(map(len, by_text.values())):
        missing.append(f"Not scored, for lack of gold: {counted(extra, 'document')} of PRED.")
    return pairs, missing


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _moved(document: Document, text: str) -> Sequence[Item]:
    """The document's items on `text`, which differs from its own in white space at most."""
    items = document.items or ()
    if document.text == text:
        return items
    old, new = ([i for i, c in enumerate(t) if not c.isspace()] for t in (document.text, text))

    def move(fragment: Fragment) -> Fragment:
        first, stop = (bisect_left(old, edge) for edge in fragment)
        return (new[first], new[stop - 1] + 1) if first < stop else (0, 0)

    return [
        replace(item, fragments=tuple(map(move, item.fragments)))
        if isinstance(item, Span)
        else item
        for item in items
    ]

"""spaCy's DocBin, for training with spaCy."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import msgspec

from mlcore.annotations import Equivalence, Relation, Span, references_of
from mlcore.documents import Document
from mlcore.formats.layers import flattened, runs_of
from mlcore.formats.losses import Losses
from mlcore.schema import Schema

if TYPE_CHECKING:
    from spacy.tokens import Doc

SUFFIX = ".spacy"
# A DocBin is built in memory, so a large corpus is written as several.
SHARD_CHARACTERS = 2_000_000
_SPANS_KEY = "sc"


def write_docbins(
    documents: Iterable[Document], schema: Schema, losses: Losses, *, sharded: bool
) -> Iterator[bytes]:
    # This brings torch, which the web process and the other formats can do without.
    import spacy
    from spacy.tokens import DocBin

    nlp, shard, size = spacy.blank("en"), DocBin(store_user_data=True), 0
    for document in documents:
        if sharded and size >= SHARD_CHARACTERS:
            yield shard.to_bytes()
            # A vocabulary keeps every word that it has seen.
            nlp, shard, size = spacy.blank("en"), DocBin(store_user_data=True), 0
        shard.add(_doc(nlp.tokenizer(document.text), document, schema, losses))
        size += len(document.text)
    yield shard.to_bytes()


def _doc(tokens: "Doc", document: Document, schema: Schema, losses: Losses) -> "Doc":
    from spacy.tokens import Doc
    from spacy.tokens import Span as SpacySpan

    runs = runs_of(document, losses)
    pieces = list(_pieces(tokens, sorted({edge for run in runs for edge in run[:2]})))
    starts = [start for start, _, _ in pieces]
    doc = Doc(
        tokens.vocab,
        words=[document.text[start:end] for start, end, _ in pieces],
        spaces=[space for _, _, space in pieces],
    )
    spans = {
        span.id: SpacySpan(doc, bisect_left(starts, start), bisect_left(starts, end), span.type)
        for start, end, span in runs
    }
    doc.user_data["name"] = document.name
    if document.meta:
        doc.user_data["meta"] = msgspec.json.encode(document.meta).decode()
    if document.items is None:
        return doc
    complete = all(document.is_complete_for(span.name) for span in schema.spans)
    entities = [spans[run.span.id] for run in flattened(runs)[0]]
    doc.set_ents(entities, default="outside" if complete else "missing")
    doc.spans[_SPANS_KEY] = list(spans.values())
    places = {key: index for index, key in enumerate(spans)}
    relations, sets, lost = [], [], []
    for item in document.items:
        ends = [places.get(key) for key in references_of(item)]
        if isinstance(item, Relation) and None not in ends:
            relations.append({"type": item.type, "source": ends[0], "target": ends[1]})
        elif isinstance(item, Equivalence) and None not in ends:
            sets.append({"type": item.type, "members": ends})
        elif not isinstance(item, Span):
            lost.append(item)
    doc.user_data.update(relations=relations, equivalences=sets)
    losses.add_attached(document, lost)
    return doc


def _pieces(tokens: "Doc", edges: Sequence[int]) -> Iterator[tuple[int, int, bool]]:
    """spaCy's own tokens, cut at the edges of spans, and whether a space follows each."""
    for token in tokens:
        start, end = token.idx, token.idx + len(token)
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        for a, b in pairwise((start, *inside, end)):
            yield a, b, b == end and bool(token.whitespace_)

"""Phrases that the gold labels in different ways, or only in some places."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotator.models import AnnotationSet, Job, Project
from annotator.services import exporting, gold, jobs, reports, word_index
from mlcore import documents as plain
from mlcore.annotations import Fragment, Span, spans_of
from mlcore.diff import extent_of
from mlcore.suggesting.known_phrases import LONGEST_PHRASE, key_of, occurrences

MOST_LISTED, MOST_PLACES = 500, 1000


@dataclass(frozen=True)
class Place:
    """One occurrence of a phrase, with the spans on exactly its words."""

    document_id: int
    document: plain.Document
    start: int
    end: int
    spans: list[Span]

    @property
    def key(self) -> str:
        return f"{self.document_id}:{self.start}:{self.end}"

    @property
    def label(self) -> str:
        return _label_of(self.spans)


def report(project: Project, *, again: bool) -> reports.Report:
    return reports.latest(project, Job.Kind.CONSISTENCY, gold.stamp(project), again=again)


def survey(project: Project, progress: jobs.Progress) -> dict[str, Any]:
    """Each list has the phrases with the most places that go against the rest."""
    total = max(gold.count(project), 1)
    quotes: dict[str, None] = {}
    for number, document in enumerate(gold.gold_documents(project)):
        progress(0.3 * number / total, "Collecting the labelled phrases")
        quotes.update(dict.fromkeys(_quotes(document)))
    shown: dict[str, str] = {}
    for words in (" ".join(quote.split()) for quote in quotes if word_index.words_of(quote)):
        shown.setdefault(_line(words), words)
    lines = sorted(shown)
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for number, document in enumerate(gold.gold_documents(project)):
        progress(0.3 + 0.7 * number / total, "Looking for them in the gold")
        for line, _, _, spans in _occurrences(document, lines):
            # Only complete gold shows that a phrase was left unmarked on purpose.
            if spans or document.complete_for != frozenset():
                labels[line][_label_of(spans)] += 1
    mixed, partial = [], []
    for line, counts in labels.items():
        unmarked = counts.pop("", 0)
        if not counts:
            continue
        row = {"phrase": shown[line], "labels": counts.most_common(), "unmarked": unmarked}
        if len(counts) > 1:
            mixed.append((counts.total() - max(counts.values()), row))
        if unmarked:
            partial.append((min(unmarked, counts.total()), row))
    return {
        name: {"total": len(rows), "rows": [row for _, row in _worst_first(rows)]}
        for name, rows in (("mixed", mixed), ("partial", partial))
    }


def places_of(project: Project, phrase: str, after: int = 0) -> tuple[list[Place], int | None]:
    """Where the phrase stands in the gold, and the document to go on after if there is more."""
    words, found = word_index.words_of(phrase), list[Place]()
    while words and (ids := word_index.documents_with(project, words, after, 200)):
        sets = AnnotationSet.objects.filter(document__in=ids, document__removed_at=None)
        own = sorted(sets.filter(annotator=None).values_list("document", flat=True))
        for pk, document in exporting.with_ids(project, own):
            if len(found) >= MOST_PLACES:
                return found, found[-1].document_id
            found += places_in(pk, document, phrase)
        after = ids[-1]
    return found, None


def places_in(document_id: int, document: plain.Document, phrase: str) -> list[Place]:
    found = _occurrences(document, [_line(phrase)])
    return [Place(document_id, document, start, end, spans) for _, start, end, spans in found]


def _line(phrase: str) -> str:
    return f"{key_of(phrase)}\t"


def _label_of(spans: Sequence[Span]) -> str:
    return spans[0].type if len(spans) == 1 else " + ".join(sorted({span.type for span in spans}))


def _quotes(document: plain.Document) -> Iterator[str]:
    for span in spans_of(document.items or ()):
        (start, end), *others = extent_of(span, document.text)
        if not others and end - start <= LONGEST_PHRASE:
            yield document.text[start:end]


def _occurrences(
    document: plain.Document, lines: Sequence[str]
) -> Iterator[tuple[str, int, int, list[Span]]]:
    """An unmarked part of a longer span says nothing against the phrase, and is left out."""
    spans: dict[Fragment, list[Span]] = defaultdict(list)
    inner = bytearray(len(document.text) + 1)
    for span in spans_of(document.items or ()):
        if len(extent := extent_of(span, document.text)) == 1:
            # brat lets a span take in the spaces around its words.
            start, words = extent[0][0], document.text[slice(*extent[0])]
            spans[start + len(words) - len(words.lstrip()), start + len(words.rstrip())] += [span]
        for start, end in span.fragments:
            inner[start + 1 : end] = b"\1" * (end - start - 1)
    for start, end, line in occurrences(document.text, lines):
        if (own := spans.get((start, end), [])) or not (inner[start] or inner[end]):
            yield line, start, end, own


def _worst_first(rows: list[tuple[int, dict[str, Any]]]) -> list[tuple[int, dict[str, Any]]]:
    return sorted(rows, key=lambda row: (-row[0], row[1]["phrase"]))[:MOST_LISTED]

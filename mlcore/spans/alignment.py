"""How many gold spans miss the tokens' edges, and what tagging tokens therefore costs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span, spans_of
from mlcore.documents import Document
from mlcore.evaluation.scoring import Counts, score
from mlcore.schema import Schema
from mlcore.spans.crfsuite.fitting import spans_in
from mlcore.spans.tags import OUTSIDE, marks_of, tags_for


@dataclass
class Alignment:
    """`best` scores a tagger that is never wrong, with one chain of tags for each type."""

    spans: int = 0
    misaligned: list[tuple[Document, Span]] = field(default_factory=list)
    best: Counts = field(default_factory=Counts)


def alignment_of(analyses: Iterable[Analysis], schema: Schema) -> Alignment:
    result = Alignment()
    for analysis in analyses:
        document = analysis.document
        spans = spans_of(document.items or ())
        result.spans += len(spans)
        for span in spans:
            tokens = analysis.covering(span.start, span.end)
            if not tokens or (analysis.offsets(tokens),) != span.fragments:
                result.misaligned.append((document, span))
        result.best += score([(document, list(_through_tags(analysis)))], schema).spans
    return result


def _through_tags(analysis: Analysis) -> Iterator[Span]:
    """The gold's spans as they come back from tags, grown to whole tokens."""
    marks = [replace(mark, exact=True) for mark in marks_of(analysis)]
    for name in {mark.type for mark in marks}:
        tags = tags_for(analysis, marks, name)
        for first, stop in spans_in([tag or OUTSIDE for tag in tags]):
            offsets = analysis.offsets(range(first, stop))
            yield Span(id=f"{name}{first}", type=name, fragments=(offsets,))

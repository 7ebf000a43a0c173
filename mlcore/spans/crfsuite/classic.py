"""`classic`'s spans: one CRFsuite model for each type, so that types can nest."""

from collections.abc import Collection, Iterator, Sequence

import pycrfsuite

from mlcore.analysis.tokens import Analysis
from mlcore.progress import Advance
from mlcore.recipes.settings import CrfsuiteRecipe
from mlcore.spans.crfsuite.classic_features import sentence_features
from mlcore.spans.crfsuite.fitting import Tagger, fit_all
from mlcore.spans.crfsuite.sequences import Marked, job_for
from mlcore.spans.decoding import LEAST_PROBABILITY, Candidate
from mlcore.spans.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE, tags_for

_SPARE_SENTENCES = 1000


def fit(
    marked: Marked, types: Sequence[str], recipe: CrfsuiteRecipe, advance: Advance
) -> dict[str, Tagger]:
    analyses = [analysis for analysis, _ in marked]
    rows = [[row for own in sentence_features(one) for row in own] for one in analyses]
    jobs = [
        job_for(analyses, rows, [tags_for(*one, name) for one in marked], recipe, _SPARE_SENTENCES)
        for name in types
    ]
    return dict(zip(types, map(Tagger, fit_all(jobs, advance)), strict=True))


def candidates(
    analysis: Analysis, taggers: dict[str, Tagger], types: Collection[str]
) -> Iterator[Candidate]:
    """Every span of these types that is at all likely."""
    for sentence, rows in zip(analysis.sentences, sentence_features(analysis), strict=True):
        items = pycrfsuite.ItemSequence(rows)
        for name, tagger in taggers.items():
            if name in types:
                tagger.set(items)
                for first, stop, probability in _likely_spans(tagger, len(sentence)):
                    yield Candidate(name, sentence[first:stop], probability)


def _likely_spans(tagger: Tagger, length: int) -> Iterator[tuple[int, int, float]]:
    """Spans and their probabilities in the tagger's current sentence.

    CRFsuite gives marginals of single tags only. A span's is that of its first tag, times the
    share of open spans that go on, or end, at each later token.
    """
    known = set(tagger.labels())

    def marginal(tag: str, index: int) -> float:
        return float(tagger.marginal(tag, index)) if tag in known else 0.0

    for first in range(length):
        if marginal(OUTSIDE, first) > 1 - LEAST_PROBABILITY:
            continue
        if (single := marginal(SINGLE, first)) >= LEAST_PROBABILITY:
            yield first, first + 1, single
        still_open = marginal(BEGIN, first)
        for last in range(first + 1, length):
            inside, end = marginal(INSIDE, last), marginal(END, last)
            if not still_open >= LEAST_PROBABILITY or not inside + end:
                break
            if (ending := still_open * end / (inside + end)) >= LEAST_PROBABILITY:
                yield first, last + 1, min(ending, end)
            still_open *= inside / (inside + end)

"""Finds likely mistakes in gold: where a model that never saw a document is sure that it errs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from mlcore.analysis.cache import NO_CACHE, Cache
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Item
from mlcore.diff import Position
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Match, matches
from mlcore.networks.losses import Recorder
from mlcore.progress import Stages, portion
from mlcore.recipes.options import Options
from mlcore.schema import Schema
from mlcore.spans.phrases import occurrences
from mlcore.spans.tags import marks_of
from mlcore.training.assessment import assess
from mlcore.training.fitting import Groundwork, checked_recipe
from mlcore.training.holdout import folds_of

_FOLDS = 4
_LEAST_CONFIDENCE = 0.6
_LEAST_SHARE_UNMARKED = 0.8


def likely_mistakes(
    gold: Sequence[Document],
    schema: Schema,
    options: Options,
    *,
    cache: Cache = NO_CACHE,
    raw_texts: Iterable[str] = (),
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> list[list[Match]]:
    """For each document, in order. Each part of the gold is read by a model of the other parts."""
    recipe = checked_recipe(gold, schema, options)
    folds = folds_of([document.text for document in gold], _FOLDS)
    numbers = sorted(set(folds))
    stages = Stages(progress)
    work = Groundwork.of(
        gold, schema, options, recipe, cache=cache, raw_texts=raw_texts, hidden=(), stages=stages
    )
    others = [work.shelf.only([fold != number for fold in folds]) for number in numbers]
    models = work.fitted(others, stages, Recorder(lambda curves: None))
    advance = stages.begin("Comparing with the gold", 0.06)
    said: list[Iterator[tuple[Item, ...]]] = []
    for number, model in zip(numbers, models, strict=True):
        own = work.shelf.only([fold == number for fold in folds]).readings()
        _, predictions = assess(model, own, portion(advance, number, len(numbers)))
        said.append(items for _, items in predictions)
    found = [matches(one, next(said[fold]), schema) for one, fold in zip(gold, folds, strict=True)]
    strays = _strays(work.shelf.analyses, found, schema)
    return [[*_confident(own), *stray] for own, stray in zip(found, strays, strict=True)]


def _confident(found: Sequence[Match]) -> Iterator[Match]:
    """A link counts only between gold spans. Otherwise it repeats the doubt about one of them."""
    marked = {match.gold.position for match in found if match.gold}
    for match in found:
        claim = match.predicted
        if claim and match.kind != "right" and (match.confidence or 0) >= _LEAST_CONFIDENCE:
            ends = claim.position if claim.is_link else ()
            if all((end,) in marked for end in ends):
                yield match


def _strays(
    analyses: Sequence[Analysis], found: Sequence[Sequence[Match]], schema: Schema
) -> Iterator[list[Match]]:
    """Spans that the model missed, on phrases that the gold nearly always leaves unmarked.

    A miss alone says little: models miss many right spans.
    """
    marks = [marks_of(analysis) for analysis in analyses]
    phrases: list[dict[Position, str]] = [
        {((analysis.offsets(one.tokens),),): _words(analysis, one.tokens) for one in own}
        for analysis, own in zip(analyses, marks, strict=True)
    ]
    marked = Counter(phrase for own in phrases for phrase in own.values())
    sought = {phrase.lower() for phrase in marked}
    unmarked: Counter[str] = Counter()
    for analysis, own in zip(analyses, marks, strict=True):
        if all(analysis.document.is_complete_for(one.name) for one in schema.spans):
            taken = {index for mark in own for index in mark.tokens}
            places = (tokens for _, tokens in occurrences(analysis, sought))
            unmarked.update(_words(analysis, one) for one in places if taken.isdisjoint(one))
    shares = {phrase: count / (count + marked[phrase] + 1) for phrase, count in unmarked.items()}
    for own_phrases, own_matches in zip(phrases, found, strict=True):
        yield [
            Match(match.gold, None, round(share, 3))
            for match in own_matches
            if match.kind == "missed"
            and (share := shares.get(own_phrases.get(match.place.position, ""), 0))
            >= _LEAST_SHARE_UNMARKED
        ]


def _words(analysis: Analysis, tokens: range) -> str:
    """With their case, or "et al." would count against aluminium."""
    return " ".join(analysis.tokens[index].text for index in tokens)

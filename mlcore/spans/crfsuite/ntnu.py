"""NTNU's three systems (Marsi et al. 2017). Each gives the spans of its likeliest IOB tagging."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import msgspec

from mlcore.analysis.tokens import Analysis
from mlcore.progress import Advance, portion
from mlcore.recipes.settings import CrfsuiteRecipe
from mlcore.spans.crfsuite import templates
from mlcore.spans.crfsuite.attributes import Attributes, Lexicon
from mlcore.spans.crfsuite.fitting import Features, Job, Tagger, fit_all, spans_in
from mlcore.spans.crfsuite.sequences import Marked, job_for
from mlcore.spans.decoding import Candidate
from mlcore.spans.phrases import occurrences
from mlcore.spans.tags import BEGIN, END, INSIDE, SINGLE, Mark, tags_for

_BOUNDARIES = "boundaries"
_AS_IOB: dict[str | None, str] = {SINGLE: BEGIN, END: INSIDE}
_EVERY_SENTENCE = 10**9
# System 3 takes this type from System 2 alone.
_NOT_COMBINED = "process"


def fit(
    marked: Marked, types: Sequence[str], recipe: CrfsuiteRecipe, lexicon: Lexicon, advance: Advance
) -> dict[str, Tagger]:
    """The taggers, by their system's number and their type."""
    analyses = [analysis for analysis, _ in marked]
    documents = [Attributes(analysis, lexicon, marks) for analysis, marks in marked]
    tags = {name: [_iob(tags_for(*one, name)) for one in marked] for name in types}
    jobs: dict[str, Job] = {}
    taggers: dict[str, Tagger] = {}
    if recipe.system != "ntnu-1":
        # The default penalty of CRF++, which System 2 ran on, is half of CRFsuite's.
        own_recipe = msgspec.structs.replace(recipe, l2=recipe.l2 / 2)
        taggers[_BOUNDARIES] = _fit_boundaries(marked, types, documents, own_recipe, advance)
        for name in types:
            rows = [one.rows(templates.of_system_2(name)) for one in documents]
            jobs[f"2 {name}"] = job_for(analyses, rows, tags[name], own_recipe, _EVERY_SENTENCE)
    if recipe.system != "ntnu-2":
        shared: dict[tuple[templates.Template, ...], list[list[Features]]] = {}
        for name in types:
            if recipe.system == "ntnu-1" or name.lower() != _NOT_COMBINED:
                if (own := tuple(templates.of_system_1(name))) not in shared:
                    shared[own] = [one.rows(own) for one in documents]
                jobs[f"1 {name}"] = job_for(analyses, shared[own], tags[name], recipe, spare=None)
    weights = fit_all(list(jobs.values()), portion(advance, 1, 2))
    return taggers | dict(zip(jobs, map(Tagger, weights), strict=True))


def candidates(
    analysis: Analysis, taggers: dict[str, Tagger], lexicon: Lexicon, types: Collection[str]
) -> list[Candidate]:
    """System 2's spans, and those of System 1 that overlap none of them."""
    document = Attributes(analysis, lexicon)
    if _BOUNDARIES in taggers:
        rows = document.rows(templates.BOUNDARIES)
        document.set_boundaries(_tagging(taggers[_BOUNDARIES], analysis, rows))
    first: list[Candidate] = []
    second: list[Candidate] = []
    for name in sorted(types):
        if tagger := taggers.get(f"1 {name}"):
            found = _spans(tagger, name, analysis, document.rows(templates.of_system_1(name)))
            first += made_consistent(analysis, list(found))
        if tagger := taggers.get(f"2 {name}"):
            second += _spans(tagger, name, analysis, document.rows(templates.of_system_2(name)))
    taken = {index for one in second for index in one.tokens}
    return second + [one for one in first if taken.isdisjoint(one.tokens)]


def made_consistent(analysis: Analysis, spans: Sequence[Candidate]) -> list[Candidate]:
    """One type's spans, and the free occurrences of each phrase that is marked in most places."""
    marked: dict[str, list[Candidate]] = defaultdict(list)
    for span in spans:
        marked[analysis.phrase(span.tokens)].append(span)
    places: dict[str, list[range]] = defaultdict(list)
    for phrase, tokens in occurrences(analysis, marked):
        places[phrase].append(tokens)
    taken = {index for span in spans for index in span.tokens}
    result = list(spans)
    for phrase, own in marked.items():
        for tokens in places[phrase] if 2 * len(own) > len(places[phrase]) else ():
            if taken.isdisjoint(tokens):
                taken.update(tokens)
                result.append(Candidate(own[0].type, tokens, fmean(s.probability for s in own)))
    return result


def _fit_boundaries(
    marked: Marked,
    types: Sequence[str],
    documents: Sequence[Attributes],
    recipe: CrfsuiteRecipe,
    advance: Advance,
) -> Tagger:
    """Also gives each gold document its boundaries, from a model that did not learn from it.

    The labellers would otherwise learn to trust boundaries that are far better than later ones.
    """
    analyses = [analysis for analysis, _ in marked]
    rows = [one.rows(templates.BOUNDARIES) for one in documents]
    tags = [_boundary_tags(analysis, marks, types) for analysis, marks in marked]
    whole = job_for(analyses, rows, tags, recipe, _EVERY_SENTENCE)
    halves = (
        replace(whole, sequences=[s for s in whole.sequences if s.document % 2 != half], tune=False)
        for half in (0, 1)
    )
    tagger, *blind = map(Tagger, fit_all([whole, *halves], portion(advance, 0, 2)))
    for number, document in enumerate(documents):
        document.set_boundaries(_tagging(blind[number % 2], document.analysis, rows[number]))
    return tagger


def _boundary_tags(analysis: Analysis, marks: list[Mark], types: Sequence[str]) -> list[str | None]:
    """Every span as if of one type, which is incomplete if any of them is."""
    lacking = (name for name in types if not analysis.document.is_complete_for(name))
    name = next(lacking, types[0])
    return _iob(tags_for(analysis, [replace(mark, type=name) for mark in marks], name))


def _iob(tags: Sequence[str | None]) -> list[str | None]:
    return [_AS_IOB.get(tag, tag) for tag in tags]


def _tagging(tagger: Tagger, analysis: Analysis, rows: Sequence[Features]) -> list[str]:
    return [tag for one in analysis.sentences for tag in tagger.tag(rows[one.start : one.stop])]


def _spans(
    tagger: Tagger, name: str, analysis: Analysis, rows: Sequence[Features]
) -> Iterator[Candidate]:
    """A span is as likely as the least likely of its tags."""
    for sentence in analysis.sentences:
        tags = tagger.tag(rows[sentence.start : sentence.stop])
        for first, stop in spans_in(tags):
            probability = min(tagger.marginal(tags[index], index) for index in range(first, stop))
            yield Candidate(name, sentence[first:stop], probability)

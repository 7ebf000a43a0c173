"""Scoring a version against today's gold, by what its twin said of the held-out documents.

The version itself learnt from them, so it is never asked.
"""

import posixpath
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage

from annotator.models import ModelVersion, Project
from annotator.services import exporting, gold
from mlcore.analysis.cache import Cache
from mlcore.annotations import Item
from mlcore.evaluation.estimates import Difference, Estimate, Row
from mlcore.evaluation.outcomes import Outcome, matches
from mlcore.evaluation.scoring import Counts, Scores
from mlcore.suggesting.suggestions import within_schema
from mlcore.training.fingerprint import rules_digest
from mlcore.training.holdout import PREDICTIONS_NAME, Prediction

_RESULTS = "glossator-scores"


class Result(msgspec.Struct, array_like=True, gc=False):
    """How a twin did on one document, at one revision of its gold."""

    revision: int
    scores: Scores
    outcomes: dict[Outcome, int]


class HeldOut:
    """A project's gold as it is now, for as many versions as one page or one verdict needs."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def results(self, version: ModelVersion) -> dict[int, Result]:
        """By document, in order. Only those whose gold has changed are scored again."""
        said = _said_by(version)
        if not said:
            return {}
        key = f"results {version.folder}", rules_digest(self.project.schema)
        stored = _results_cache().get(*key)
        known = msgspec.msgpack.decode(stored, type=dict[int, Result]) if stored else {}
        revisions = {pk: revision for pk, (text, revision) in self._gold.items() if text in said}
        stale = [pk for pk in revisions if pk not in known or known[pk].revision != revisions[pk]]
        schema = self.project.schema
        for pk, prediction in self._predictions(version, said, stale):
            outcomes = Counter(match.outcome for match in matches(*prediction, schema))
            known[pk] = Result(revisions[pk], _scores_of(outcomes), dict(outcomes))
        if stale:
            _results_cache().put(*key, msgspec.msgpack.encode(known))
        return {pk: known[pk] for pk in revisions if pk in known}

    def predictions(
        self, version: ModelVersion, ids: Sequence[int]
    ) -> Iterator[tuple[int, Prediction]]:
        """For some of the documents that `results` gave, in the same order."""
        return self._predictions(version, _said_by(version), ids)

    def _predictions(
        self, version: ModelVersion, said: dict[str, msgspec.Raw], ids: Sequence[int]
    ) -> Iterator[tuple[int, Prediction]]:
        for pk, document in exporting.with_ids(self.project, ids):
            items = msgspec.json.decode(said[self._gold[pk][0]], type=list[Item])
            kept = within_schema(version.renames.items(items), self.project.schema)
            yield pk, (document, tuple(kept))

    @cached_property
    def _gold(self) -> dict[int, tuple[str, int]]:
        sets = gold.gold_sets(self.project)
        rows = sets.values_list("document_id", "document__text_hash", "revision")
        return {pk: (text, revision) for pk, text, revision in sorted(rows)}


def estimate(results: dict[int, Result]) -> dict[Row, Estimate]:
    from mlcore.evaluation import bootstrap  # Most processes never need numpy.

    return bootstrap.estimates([result.scores for result in results.values()])


def compare(new: dict[int, Result], old: dict[int, Result]) -> tuple[int, dict[Row, Difference]]:
    """On the documents that both versions held out, and how many those are."""
    from mlcore.evaluation import bootstrap

    shared = [pk for pk in new if pk in old]
    scores = ([results[pk].scores for pk in shared] for results in (new, old))
    return len(shared), bootstrap.differences(*scores)


def forget_results() -> None:
    """They go by revision numbers, which a restored site may use again for other gold."""
    shutil.rmtree(settings.DATA_DIR / _RESULTS, ignore_errors=True)


def _scores_of(outcomes: Counter[Outcome]) -> Scores:
    """What scoring the document would give, without comparing its marks a second time."""
    spans, relations = parts = defaultdict[str, Counts](Counts), defaultdict[str, Counts](Counts)
    for outcome, count in outcomes.items():
        counts = parts[outcome.is_link]
        if outcome.kind == "right":
            counts[outcome.gold] += Counts(tp=count)
            continue
        if outcome.predicted:
            counts[outcome.predicted] += Counts(fp=count)
        if outcome.gold:
            counts[outcome.gold] += Counts(fn=count)
    return Scores(dict(spans), dict(relations))


def _said_by(version: ModelVersion) -> dict[str, msgspec.Raw]:
    """Nothing for a version that was uploaded, or whose file is lost."""
    try:
        with default_storage.open(posixpath.join(version.folder, PREDICTIONS_NAME)) as file:
            return msgspec.json.decode(file.read(), type=dict[str, msgspec.Raw])
    except (OSError, ValueError):
        return {}


@cache
def _results_cache() -> Cache:
    return Cache(settings.DATA_DIR / _RESULTS, megabytes=200)

"""The sentences that one CRFsuite model learns from."""

from collections.abc import Sequence

from mlcore.analysis.tokens import Analysis
from mlcore.recipes.settings import CrfsuiteRecipe
from mlcore.spans.crfsuite.fitting import Features, Job, Tagged
from mlcore.spans.tags import OUTSIDE, Mark, known_runs

Marked = Sequence[tuple[Analysis, list[Mark]]]


def job_for(
    analyses: Sequence[Analysis],
    rows: Sequence[list[Features]],
    tags: Sequence[list[str | None]],
    recipe: CrfsuiteRecipe,
    spare: int | None,
) -> Job:
    """Of the sentences with no span, it learns as many as have one and `spare` more, or none."""
    having: list[Tagged] = []
    lacking: list[Tagged] = []
    for number, analysis in enumerate(analyses):
        for sentence in analysis.sentences:
            for run in known_runs(tags[number], sentence):
                own = "".join(tag or "" for tag in tags[number][run.start : run.stop])
                tagged = Tagged(rows[number][run.start : run.stop], own, number)
                (having if own.strip(OUTSIDE) else lacking).append(tagged)
    count = 0 if spare is None else min(len(lacking), len(having) + spare)
    kept = {index * len(lacking) // count for index in range(count)}
    # Tuning must still see the false spans that a model finds in the others.
    having += [
        one._replace(taught=index in kept)
        for index, one in enumerate(lacking)
        if index in kept or recipe.tune
    ]
    return Job(having, recipe.l1, recipe.l2, recipe.iterations, recipe.tune)

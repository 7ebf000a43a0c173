"""A logistic regression over pairs of spans, in the manner of NTNU's relation classifier."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import msgspec
import numpy as np
import torch
from torch import Tensor

from mlcore.analysis.readings import Reading
from mlcore.recipes.settings import PairwiseRecipe
from mlcore.relations.labels import Example, Examples, Question
from mlcore.relations.pairs import Pairs

_WEIGHTS_NAME = "pairwise.json"
_BIAS = ""


class _Weights(msgspec.Struct, frozen=True):
    """For each feature, a weight for each of `classes`."""

    classes: list[int]
    features: dict[str, list[float]]


class PairwiseScorer:
    def __init__(self, weights: _Weights) -> None:
        self._weights = weights

    @classmethod
    def fit(cls, examples: Examples, recipe: PairwiseRecipe) -> Self:
        # scikit-learn takes a second to import, and predicting can do without it.
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        rows, answers = [], []
        for _, pairs, own in examples:
            for example in (one for one in own if len(one.permitted) == 1):
                rows.append(dict.fromkeys(_features(pairs, example), 1))
                answers.append(example.permitted[0])
        classes, counts = np.unique(np.array(answers, dtype=int), return_counts=True)
        if len(classes) < 2:
            return cls(_Weights(classes.tolist(), {_BIAS: [0.0] * len(classes)}))
        vectoriser = DictVectorizer()
        # As in the networks, a rare class weighs more by the square root of its rarity.
        shares = dict(zip(classes, np.sqrt(counts.max() / counts), strict=True))
        model = LogisticRegression(C=recipe.freedom, class_weight=shares, max_iter=1000)
        model.fit(vectoriser.fit_transform(rows), answers)
        table = np.vstack([model.coef_.T, model.intercept_])
        if len(classes) == 2:  # scikit-learn then keeps only the second class's lead.
            table = np.hstack([np.zeros_like(table), table])
        names = [*vectoriser.feature_names_, _BIAS]
        features = dict(zip(names, table.round(4).tolist(), strict=True))
        return cls(_Weights(classes.tolist(), features))

    def probabilities(
        self, reading: Reading, pairs: Pairs, questions: Sequence[Question], possible: Tensor
    ) -> Tensor:
        known = self._weights.features
        totals = [
            np.sum([known[name] for name in {_BIAS, *_features(pairs, one)} & known.keys()], axis=0)
            for one in questions
        ]
        scores = torch.full(possible.shape, -50.0)
        scores[:, self._weights.classes] = torch.tensor(np.array(totals).round(4)).float()
        return scores.masked_fill(~possible, -torch.inf).softmax(dim=1)

    def to_files(self) -> dict[str, bytes]:
        return {_WEIGHTS_NAME: msgspec.json.encode(self._weights)}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        return cls(msgspec.json.decode(files[_WEIGHTS_NAME], type=_Weights))


def _features(pairs: Pairs, pair: Example | Question) -> Iterator[str]:
    """The facts that the sCNN is told, and the words and last tag of each of its parts."""
    description, tokens = pairs.describe(pair.source, pair.target), pairs.analysis.tokens
    yield from description.facts
    for number, part in enumerate(description.parts):
        yield from (f"{number} word={tokens[i].base_form}" for i in part)
        if part:
            yield f"{number} last={tokens[part[-1]].tag} {tokens[part[-1]].shape}"

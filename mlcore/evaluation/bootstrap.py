"""How far an F1, or the difference of two, might move on other documents of the same kind.

Whole documents are drawn, since the errors within one go together.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from mlcore.evaluation.estimates import (
    LEAST_DOCUMENTS,
    OVERALL,
    RELATIONS,
    SPANS,
    Difference,
    Estimate,
    Row,
)
from mlcore.evaluation.scoring import Counts, Interval, Scores

_DRAWS, _DRAWS_AT_ONCE = 1000, 50


def estimates(documents: Sequence[Scores]) -> dict[Row, Estimate]:
    """From each document's own scores."""
    rows = _rows(documents)
    table = _table(documents, rows)
    drawn = _drawn(table)
    found = {}
    for n, row in enumerate(rows):
        interval = _interval(_f1(drawn[:, n]), table[:, n], drawn[:, n])
        # With nothing right, or nothing wrong, every draw agrees. That is no certainty.
        varies = interval and interval.low < interval.high
        found[row] = Estimate(_total(table[:, n]), interval if varies else None)
    return found


def differences(new: Sequence[Scores], old: Sequence[Scores]) -> dict[Row, Difference]:
    """From two models' scores on the same documents, in one order. Each draw serves both."""
    rows = _rows([*new, *old])
    table = np.concatenate([_table(new, rows), _table(old, rows)], axis=2)
    drawn = _drawn(table)
    changes = _f1(drawn[..., :3]) - _f1(drawn[..., 3:])
    return {
        row: Difference(
            _total(table[:, n, :3]),
            _total(table[:, n, 3:]),
            _interval(changes[:, n], table[:, n], drawn[:, n]),
        )
        for n, row in enumerate(rows)
    }


def _rows(documents: Sequence[Scores]) -> list[Row]:
    spans = sorted({name for one in documents for name in one.span_types})
    relations = sorted({name for one in documents for name in one.relation_types})
    return [
        *(Row("spans", name) for name in spans),
        SPANS,
        *(Row("relations", name) for name in relations),
        RELATIONS,
        OVERALL,
    ]


def _table(documents: Sequence[Scores], rows: Sequence[Row]) -> NDArray[np.float64]:
    """The tp, fp and fn of each document and row."""
    table = np.zeros((len(documents), len(rows), 3))
    for whole, field in ((SPANS, "span_types"), (RELATIONS, "relation_types")):
        columns = {row.type: n for n, row in enumerate(rows) if row.part == whole.part}
        for index, one in enumerate(documents):
            for name, counts in getattr(one, field).items():
                table[index, columns[name]] = counts.tp, counts.fp, counts.fn
        table[:, columns[""]] = table[:, list(columns.values())].sum(axis=1)
        table[:, -1] += table[:, columns[""]]
    return table


def _drawn(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """The table's sums over each draw of as many documents, with replacement."""
    count, rows, width = table.shape
    flat, chance = table.reshape(count, rows * width), np.random.default_rng(0)
    # Sorted, so that the order of the documents plays no part.
    flat = flat[np.lexsort(flat.T)]
    sums = []
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        picks = chance.integers(max(count, 1), size=(_DRAWS_AT_ONCE, count))
        sums.append(np.array([np.bincount(one, minlength=count) for one in picks], float) @ flat)
    return np.concatenate(sums).reshape(_DRAWS, rows, width)


def _f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    right = counts[..., 0]
    return np.asarray(2 * right / np.maximum(right + counts.sum(axis=-1), 1))


def _total(counts: NDArray[np.float64]) -> Counts:
    return Counts(*map(int, counts.sum(axis=0)))


def _interval(
    values: NDArray[np.float64], documents: NDArray[np.float64], drawn: NDArray[np.float64]
) -> Interval | None:
    if (count := int(documents.any(axis=1).sum())) < LEAST_DOCUMENTS:
        return None
    tail = _tail(count)
    # A draw that has none of a rare type says nothing of it.
    return Interval(*np.quantile(values[drawn.any(axis=1)], [tail, 1 - tail]).round(4).tolist())


def _tail(count: int) -> float:
    """Under 2.5%, since draws from few documents vary less than new documents would."""
    freedom = count - 1
    student = 1.96 + 2.37 / freedom + 3.6 / freedom**2  # Its 97.5th percentile, nearly.
    return NormalDist().cdf(-student * (count / freedom) ** 0.5)

"""Scores and differences with their intervals, as `mlcore.evaluation.bootstrap` gives them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from mlcore.evaluation.scoring import Counts, Interval

# That all of fewer documents lean one way happens by chance more than one time in twenty.
LEAST_DOCUMENTS = 5


class Row(NamedTuple):
    """One type or, with no `type`, the whole part."""

    part: Literal["spans", "relations", "overall"]
    type: str = ""


SPANS, RELATIONS, OVERALL = Row("spans"), Row("relations"), Row("overall")


@dataclass(frozen=True, slots=True)
class Estimate:
    """The 95% `interval` of F1 is None where the documents are too few to give one."""

    counts: Counts
    interval: Interval | None


@dataclass(frozen=True, slots=True)
class Difference:
    new: Counts
    old: Counts
    interval: Interval | None

    @property
    def change(self) -> float:
        return self.new.f1 - self.old.f1

    @property
    def is_worse(self) -> bool:
        return self.interval is not None and self.interval.high < 0

    @property
    def is_better(self) -> bool:
        return self.interval is not None and self.interval.low > 0

"""How far people agree: F1 on spans and links, and kappa and alpha on tokens."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mlcore.annotations import Item, spans_of
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Claim, claims_of, overlapping
from mlcore.evaluation.scoring import Counts
from mlcore.schema import Schema
from mlcore.suggesting.known_phrases import TOKEN

Label = frozenset[str]
"""The types of the spans that cover a token."""
MEASURES = ("exact", "overlapping", "relations")
_NOTHING: Label = frozenset()


@dataclass
class Tally:
    """Two sides, over the documents that both did: counts by measure and type, and token labels."""

    documents: int = 0
    counts: dict[str, defaultdict[str, Counts]] = field(
        default_factory=lambda: {measure: defaultdict(Counts) for measure in MEASURES}
    )
    tokens: Counter[tuple[Label, Label]] = field(default_factory=Counter)

    def add(self, first: Document, second: Document, schema: Schema) -> tuple[int, int]:
        """Gives how many marks only one side has, and how many there are.

        A type for which a side is not complete is left out.
        """

        def judged(name: str) -> bool:
            return first.is_complete_for(name) and second.is_complete_for(name)

        left, right = (
            {one for one in claims_of(d.text, d.items or (), schema) if judged(one.value.type)}
            for d in (first, second)
        )
        for claim in left | right:
            counts = Counts(claim in left and claim in right, claim not in left, claim not in right)
            measures = ["relations"] if claim.is_link else ["exact", "overlapping"]
            for measure in measures:
                self.counts[measure][claim.value.type] += counts
        for name in _overlapping_types(left - right, right - left):
            self.counts["overlapping"][name] += Counts(1, -1, -1)
        labels = (
            token_labels(d.text, (s for s in d.items or () if judged(s.type)))
            for d in (first, second)
        )
        self.tokens.update(zip(*labels, strict=True))
        self.documents += 1
        return len(left ^ right), len(left | right)


def token_labels(text: str, items: Iterable[Item]) -> list[Label]:
    """A token is a word or a sign, and has the type of each span that touches it."""
    tokens = [match.span() for match in TOKEN.finditer(text)]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    labels = [_NOTHING] * len(tokens)
    for span in spans_of(items):
        for start, end in span.fragments:
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                labels[index] |= {span.type}
    return labels


def cohens_kappa(pairs: Mapping[tuple[Label, Label], int]) -> float | None:
    """From how often each pair of labels occurs. With one label in all, it has no value."""
    from sklearn.metrics import cohen_kappa_score  # It takes a second to import.

    numbers = {label: n for n, label in enumerate({label for pair in pairs for label in pair})}
    if len(numbers) < 2:
        return None
    first, second = ([numbers[pair[side]] for pair in pairs] for side in (0, 1))
    return float(cohen_kappa_score(first, second, sample_weight=list(pairs.values())))


def krippendorffs_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Nominal. Each unit is the labels that it was given, by however many people."""
    from nltk.metrics.agreement import AnnotationTask

    task = AnnotationTask(
        (coder, unit, label)
        for unit, labels in enumerate(units)
        if len(labels) > 1
        for coder, label in enumerate(labels)
    )
    return float(task.alpha()) if len(task.K) > 1 else None


def _overlapping_types(left: set[Claim], right: set[Claim]) -> Iterable[str]:
    """The type of each pair of spans that overlap. A span is in one pair at most."""
    free = left | right
    spans = ([claim for claim in side if not claim.is_link] for side in (left, right))
    for pair in sorted(overlapping(*spans)):
        if pair[0].value == pair[1].value and free.issuperset(pair):
            free.difference_update(pair)
            yield pair[0].value.type

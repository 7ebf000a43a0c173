"""Agreement between a project's annotators, and between each of them and the gold."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Assignment, Document, Job, Project
from annotator.services import gold, jobs, opinions, reports
from mlcore import documents as plain
from mlcore.agreement import Label, Tally, cohens_kappa, krippendorffs_alpha, token_labels
from mlcore.evaluation.scoring import Counts
from mlcore.training.fingerprint import rules_digest

GOLD = ""
MOST_LISTED, MOST_TOKENS = 50, 300_000


class Disagreement(msgspec.Struct, order=True):
    differences: int
    marks: int
    document: int
    name: str


class Pair(msgspec.Struct):
    """`second` may be GOLD. `counts` are by measure and type."""

    first: str
    second: str
    documents: int
    counts: dict[str, dict[str, Counts]]
    kappa: float | None
    worst: list[Disagreement]


class Agreement(msgspec.Struct):
    """`documents` are those that several did, and `tokens` those of them that gave `alpha`."""

    pairs: list[Pair]
    documents: int
    alpha: float | None
    tokens: int


def report(project: Project, *, again: bool) -> reports.Report:
    done = _done(project).count()
    stamp = f"{gold.stamp_of(gold.sets_in(project))} {done} {rules_digest(project.schema)}"
    return reports.latest(project, Job.Kind.AGREEMENT, stamp, again=again)


def measure(project: Project, progress: jobs.Progress) -> dict[str, Any]:
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    worst: dict[tuple[str, str], list[Disagreement]] = defaultdict(list)
    units: list[Sequence[Label]] = []
    shared = 0
    for document, sides in _compared(project, progress):
        names = sorted(sides, key=lambda name: (name == GOLD, name))
        for pair in combinations(names, 2):
            differences, marks = tallies[pair].add(sides[pair[0]], sides[pair[1]], project.schema)
            if differences:
                push = heapq.heappush if len(worst[pair]) < MOST_LISTED else heapq.heappushpop
                push(worst[pair], Disagreement(differences, marks, document.pk, document.name))
        people = [sides[name].items or () for name in names if name != GOLD]
        shared += len(people) > 1
        if len(people) > 1 and len(units) < MOST_TOKENS:
            units += zip(*(token_labels(document.text, items) for items in people), strict=True)
    progress(0.9, "Working out kappa and alpha")
    pairs = [
        Pair(
            *pair,
            tally.documents,
            {measure: dict(types) for measure, types in tally.counts.items()},
            cohens_kappa(tally.tokens),
            sorted(worst[pair], reverse=True),
        )
        for pair, tally in sorted(tallies.items())
    ]
    units = units[:MOST_TOKENS]
    found = Agreement(pairs, shared, krippendorffs_alpha(units), len(units))
    return dict(msgspec.to_builtins(found))


def _done(project: Project) -> QuerySet[Assignment]:
    return project.assignments.filter(first_done_at__isnull=False, document__removed_at=None)


def _compared(
    project: Project, progress: jobs.Progress
) -> Iterator[tuple[Document, dict[str, plain.Document]]]:
    """In the order of the texts' hashes, so that the first ones are a fair sample."""
    done = _done(project).values_list("document", flat=True).order_by("document__text_hash")
    ids = list(dict.fromkeys(done))
    names = dict(User.objects.values_list("pk", "username"))
    for start in range(0, len(ids), 100):
        progress(0.9 * start / len(ids), f"{start:,} of {len(ids):,} documents")
        some = ids[start : start + 100]
        sets = defaultdict(list)
        for rows in (opinions.done_sets(), AnnotationSet.objects.filter(annotator=None)):
            for one in rows.filter(document__in=some):
                sets[one.document_id].append(one)
        compared = [pk for pk in some if len(sets[pk]) > 1]
        for document in Document.objects.filter(pk__in=compared).order_by("text_hash"):
            yield (
                document,
                {
                    names.get(one.annotator_id or 0, GOLD): plain.Document(
                        document.name,
                        document.text,
                        one.items,
                        None if one.annotator_id else frozenset(one.complete_for),
                    )
                    for one in _independent(document, sets[document.pk])
                },
            )


def _independent(document: Document, sets: list[AnnotationSet]) -> list[AnnotationSet]:
    """Gold that one person made, and no reviewer has seen, measures nobody."""
    people = [one for one in sets if one.annotator_id]
    return people if not document.reviewed and any(one.gold_revision for one in people) else sets

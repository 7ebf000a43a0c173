"""Agreement between a project's annotators, and between each of them and the gold."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Assignment, Document, Job, Project
from annotator.services import dossiers, gold, jobs, reports
from mlcore import documents as plain
from mlcore.agreement import Side, Tally, cohens_kappa, krippendorffs_alpha, sides_of
from mlcore.evaluation.scoring import Counts
from mlcore.training.fingerprint import rules_digest
from mlcore.wording import counted

GOLD = ""
MOST_LISTED = 50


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
    """`documents` are those that several did, and `tokens` theirs, which gave `alpha`."""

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
    units: Counter[tuple[Hashable, ...]] = Counter()
    shared = 0
    for document, sides in _compared(project, progress):
        names = sorted(sides, key=lambda name: (name == GOLD, name))
        for pair in combinations(names, 2):
            differences, marks = tallies[pair].add(sides[pair[0]], sides[pair[1]])
            if differences:
                push = heapq.heappush if len(worst[pair]) < MOST_LISTED else heapq.heappushpop
                push(worst[pair], Disagreement(differences, marks, document.pk, document.name))
        if len(people := [sides[name].labels for name in names if name != GOLD]) > 1:
            shared += 1
            units.update(zip(*people, strict=True))
    pairs = [
        Pair(
            *pair,
            tally.documents,
            tally.counts,
            cohens_kappa(tally.tokens),
            sorted(worst[pair], reverse=True),
        )
        for pair, tally in sorted(tallies.items())
    ]
    found = Agreement(pairs, shared, krippendorffs_alpha(units), units.total())
    return dict(msgspec.to_builtins(found))


def _done(project: Project) -> QuerySet[Assignment]:
    return project.assignments.filter(first_done_at__isnull=False, document__removed_at=None)


def _compared(
    project: Project, progress: jobs.Progress
) -> Iterator[tuple[Document, dict[str, Side]]]:
    """Each document that has two sides or more, with those by their names."""
    people = defaultdict(set)
    for document_id, user_id in _done(project).values_list("document", "user").iterator():
        people[document_id].add(user_id)
    names, done = dict(User.objects.values_list("pk", "username")), 0
    for part in dossiers.parts_of(list(people)):
        progress(done / len(people), f"{done:,} of {counted(len(people), 'document')}")
        done += len(part)
        sets = defaultdict(list)
        for one in AnnotationSet.objects.filter(document__in=part):
            if one.annotator_id is None or one.annotator_id in people[one.document_id]:
                sets[one.document_id].append(one)
        for document in Document.objects.filter(pk__in=part).only("name", "text", "reviewed"):
            if len(compared := _independent(document, sets[document.pk])) > 1:
                sides = sides_of([_as_plain(document, one) for one in compared], project.schema)
                own = (names.get(one.annotator_id or 0, GOLD) for one in compared)
                yield document, dict(zip(own, sides, strict=True))


def _as_plain(document: Document, one: AnnotationSet) -> plain.Document:
    known = None if one.annotator_id else frozenset(one.complete_for)
    return plain.Document(document.name, document.text, one.items, known)


def _independent(document: Document, sets: list[AnnotationSet]) -> list[AnnotationSet]:
    """Gold that one person made, and no reviewer has seen, measures nobody."""
    people = [one for one in sets if one.annotator_id]
    return people if not document.reviewed and any(one.gold_revision for one in people) else sets

"""Likely mistakes in the gold: looking for them, and keeping the list true as gold is corrected."""

from collections import defaultdict

import msgspec
from django.db.models import F, OuterRef, QuerySet, Subquery

from annotator.models import AnnotationSet, Doubt, Job, Project
from annotator.services import exporting, gold, jobs, training
from annotator.services.access import Member
from mlcore.background import run_in_child
from mlcore.evaluation.outcomes import Match, claims_of
from mlcore.recipes.presets import DEFAULT_PRESET
from mlcore.recipes.systems import Advanced

MOST = 2000


def request_audit(member: Member) -> Job:
    """Queue the job, or give the one that is under way."""
    project = member.project
    training.require_gold(project)
    return jobs.enqueue(project, Job.Kind.AUDIT, {}, member.user, f"audit-{project.pk}")


def find(project: Project, progress: jobs.Progress) -> list[Doubt]:
    """The surest first, not yet stored."""
    revisions = dict(sorted(gold.gold_sets(project).values_list("document_id", "revision")))
    # It trains several models, so never with the slow preset or the papers' systems.
    preset = "classic" if training.usual_choices(project)[0] == "classic" else DEFAULT_PRESET
    documents = dict(exporting.with_ids(project, list(revisions)))
    arguments = training.materials(
        project, training.options_for(project, preset, Advanced()), documents.values()
    )
    found: list[list[Match]] = run_in_child(
        "The check", "mlcore.evaluation.auditing:likely_mistakes", arguments, progress
    )
    doubts = (
        Doubt(
            project=project,
            document_id=pk,
            revision=revisions[pk],
            kind=match.kind,
            confidence=match.confidence or 0,
            # With no confidence, so that the same doubt reads the same in every run.
            match_json=msgspec.json.encode(Match(match.gold, match.predicted)).decode(),
        )
        for pk, own in zip(documents, found, strict=True)
        for match in own
    )
    return sorted(doubts, key=lambda doubt: -doubt.confidence)


def replace_all(project: Project, found: list[Doubt]) -> int:
    """Those that were dismissed stay so. Gives how many are listed."""
    project.doubts.filter(dismissed=False).delete()
    dismissed = set(project.doubts.values_list("document_id", "match_json"))
    new = [one for one in found if (one.document_id, one.match_json) not in dismissed]
    return len(Doubt.objects.bulk_create(new[:MOST]))


def standing(project: Project) -> QuerySet[Doubt]:
    """Those that today's gold still gives cause for."""
    sets = AnnotationSet.objects.filter(document=OuterRef("document"), annotator=None)
    present = project.doubts.filter(document__removed_at=None)
    doubts = present.annotate(now=Subquery(sets.values("revision")))
    stale = defaultdict(list)
    for doubt in doubts.filter(now__gt=F("revision")).order_by("document_id"):
        stale[doubt.document_id].append(doubt)
    settled: list[Doubt] = []
    kept: list[Doubt] = []
    for pk, document in exporting.with_ids(project, list(stale)):
        said = set(claims_of(document.text, document.items or (), project.schema))
        positions = {claim.position for claim in said}
        for doubt in stale[pk]:
            wanted, given = doubt.match.gold, doubt.match.predicted
            if wanted:
                stands = wanted in said and given not in said
            else:
                stands = doubt.match.place.position not in positions
            doubt.revision = doubt.now
            (kept if stands else settled).append(doubt)
    if stale:
        Doubt.objects.filter(pk__in=[doubt.pk for doubt in settled]).delete()
        Doubt.objects.bulk_update(kept, ["revision"])
    return present.order_by("-confidence", "pk")

"""Deleting the versions that automatic retraining has left behind.

An annotation names its version by a number that is never used again, so none is touched.
"""

from django.db import transaction
from django.db.models import Q

from annotator.models import Job, ModelVersion, Project, SuggestionSet
from annotator.services import dossiers, stored_models

NEWEST_KEPT = 10


def prune(project: Project) -> None:
    for version in _spare_versions(Project.with_removed.get(pk=project.pk)):
        names = stored_models.files_of(version.folder)
        # In parts, so that no save waits. Were it made live meanwhile, it would suggest anew.
        suggested = SuggestionSet.objects.filter(version=version)
        for part in dossiers.in_parts(list(suggested.values_list("document", flat=True))):
            # Under their locks, or a rename that has read one would write it back.
            with transaction.atomic(), dossiers.all_locked(project, part):
                suggested.filter(document__in=part).delete()
        with transaction.atomic():
            if version.pk in _in_use(project.locked()):
                continue
            version.delete()
        stored_models.delete(version.folder, names)


def _spare_versions(project: Project) -> list[ModelVersion]:
    versions = list(project.versions.defer("curves").order_by("-number"))
    live, kept = project.active_model, set(versions[:NEWEST_KEPT])
    # What "Roll back" would return to, however many versions were held back since.
    earlier = [one for one in versions if live and one.number < live.number and not one.held_back]
    kept.update(earlier[:1])
    # The first at each doubling of the gold, so that the learning curve keeps its shape.
    kept.update({one.manifest.trained_on.bit_length(): one for one in versions}.values())
    unasked = project.jobs.filter(kind=Job.Kind.TRAIN, created_by=None)
    automatic = set(unasked.values_list("result__version", flat=True))
    in_use = _in_use(project)
    return [v for v in versions if v.number in automatic and v not in kept and v.pk not in in_use]


def _in_use(project: Project) -> set[int | None]:
    """The ids of the live version, and of those that a job has or may be retried with."""
    stopped = Q(kind=Job.Kind.PREANNOTATE) & ~Q(state=Job.State.DONE)
    jobs = project.jobs.filter(Q(state__in=Job.OPEN_STATES) | stopped)
    return {project.active_model_id, *jobs.values_list("parameters__version", flat=True)}

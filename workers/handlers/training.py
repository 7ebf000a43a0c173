"""Training a version."""

from functools import partial

import msgspec

from annotator.models import Job
from annotator.services import gating, jobs, training, unchanged
from mlcore.systems import Advanced


def _train(job: Job, progress: jobs.Progress) -> None:
    project, preset = job.project, job.parameters["preset"]
    advanced = msgspec.convert(job.parameters.get("advanced", {}), Advanced)
    try:
        if not job.parameters.get("force"):
            options = training.options_for(project, preset, advanced)
            unchanged.refuse(project, options, read_gold=True)
    except unchanged.UnchangedError as error:
        with jobs.finishing(job) as result:
            result.update(summary=str(error))
        return
    curves = partial(setattr, job, "curves")
    version = training.fit(project, preset, advanced, progress, curves=curves)
    verdict = gating.judge(version)
    with jobs.finishing(job) as result:
        training.register(version, verdict)
        result.update(
            summary=gating.announcement(version), version=version.number, live=not version.held_back
        )
    # Enough gold for the next one may have come meanwhile.
    project.refresh_from_db()
    training.retrain_if_due(project)


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.TRAIN: _train}

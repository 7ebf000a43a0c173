"""Training a version."""

import msgspec

from annotator.models import Job
from annotator.services import jobs, training
from mlcore.systems import Advanced


def _train(job: Job, progress: jobs.Progress) -> None:
    advanced = msgspec.convert(job.parameters.get("advanced", {}), Advanced)
    version = training.fit(job.project, job.parameters["preset"], advanced, progress)
    with jobs.finishing(job) as result:
        training.register(version)
        result.update(summary=f"Version {version.number} is trained.")


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.TRAIN: _train}

"""Training a version, loading one from a file, and checking the gold."""

from functools import partial

import msgspec

from annotator.models import Job
from annotator.services import doubts, gating, jobs, model_files, pruning, training, unchanged
from mlcore.recipes.systems import Advanced
from mlcore.wording import counted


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
    pruning.prune(project)


def _load(job: Job, progress: jobs.Progress) -> None:
    version, schema = model_files.load(job, progress)
    with jobs.finishing(job) as result:
        added = model_files.add_types(job.project, schema) if job.parameters["add_types"] else []
        training.register(version)
        types = f" New types: {', '.join(added)}." if added else ""
        result.update(summary=f"It is version {version.number} here.{types}")


def _audit(job: Job, progress: jobs.Progress) -> None:
    found = doubts.find(job.project, progress)
    with jobs.finishing(job) as result:
        listed = doubts.replace_all(job.project, found)
        more = ", the surest of more" if listed == doubts.MOST < len(found) else ""
        result.update(summary=f"It found {counted(listed, 'likely mistake')}{more}.")


HANDLERS: dict[Job.Kind, jobs.Handler] = {
    Job.Kind.TRAIN: _train,
    Job.Kind.LOAD: _load,
    Job.Kind.AUDIT: _audit,
}

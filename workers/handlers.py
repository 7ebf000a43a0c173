"""What each kind of job does. Only an import writes before its end, a batch at a time."""

from collections.abc import Callable

import msgspec

from annotator.models import Document, Job, ModelVersion
from annotator.services import jobs, suggesting, training, transfers
from mlcore import documents as plain
from mlcore.systems import Advanced
from workers.loaded_models import model_in

Progress = Callable[[float, str], None]


def _suggest(job: Job, progress: Progress) -> None:
    document = Document.objects.get(pk=job.parameters["document"])
    version = ModelVersion.objects.get(pk=job.parameters["version"])
    model = model_in(training.folder_of(version))
    (items,) = model.annotate([plain.Document(document.name, document.text)], job.project.schema)
    with jobs.finishing(job):
        suggesting.store(document, version, items)


def _transfer(run: Callable[[Job, Progress], transfers.Result]) -> Callable[[Job, Progress], None]:
    def handle(job: Job, progress: Progress) -> None:
        outcome = run(job, progress)
        with jobs.finishing(job) as result:
            result.update(outcome)

    return handle


def _train(job: Job, progress: Progress) -> None:
    advanced = msgspec.convert(job.parameters.get("advanced", {}), Advanced)
    version = training.fit(job.project, job.parameters["preset"], advanced, progress)
    with jobs.finishing(job) as result:
        training.register(version)
        result.update(summary=f"Version {version.number} is trained.")


HANDLERS: dict[Job.Kind, Callable[[Job, Progress], None]] = {
    Job.Kind.SUGGEST: _suggest,
    Job.Kind.PREVIEW: _transfer(transfers.run_preview),
    Job.Kind.IMPORT: _transfer(transfers.run_import),
    Job.Kind.EXPORT: _transfer(transfers.run_export),
    Job.Kind.TRAIN: _train,
}

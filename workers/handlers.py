"""What each kind of job does. The slow part comes first, and all its writes come at the end."""

from collections.abc import Callable

from annotator.models import Document, Job, ModelVersion
from annotator.services import importing, jobs, suggesting, training, transfers
from mlcore import documents as plain
from workers.loaded_models import model_in

MOST_REMARKS = 200

Progress = Callable[[float, str], None]


def _suggest(job: Job, progress: Progress) -> None:
    document = Document.objects.get(pk=job.parameters["document"])
    version = ModelVersion.objects.get(pk=job.parameters["version"])
    model = model_in(training.folder_of(version))
    (items,) = model.annotate([plain.Document(document.name, document.text)], job.project.schema)
    with jobs.finishing(job):
        suggesting.store(document, version, items)


def _import(job: Job, progress: Progress) -> None:
    corpus = transfers.read_uploads(job, lambda done: progress(0.9 * done, "Reading the files"))
    options = job.parameters
    with jobs.finishing(job) as result:
        report = importing.import_corpus(
            job.project, corpus, gold=options["gold"], partial=options["partial"]
        )
        remarks = [*corpus.remarks(), *report.remarks]
        result.update(summary=report.summary(), remarks=remarks[:MOST_REMARKS])


def _export(job: Job, progress: Progress) -> None:
    written = transfers.write_export(job, lambda done: progress(done, "Writing the files"))
    with jobs.finishing(job) as result:
        result.update(written)


def _train(job: Job, progress: Progress) -> None:
    version = training.fit(job.project, job.parameters["preset"], progress)
    with jobs.finishing(job) as result:
        training.register(version)
        result.update(summary=f"Version {version.number} is trained.")


HANDLERS: dict[Job.Kind, Callable[[Job, Progress], None]] = {
    Job.Kind.SUGGEST: _suggest,
    Job.Kind.IMPORT: _import,
    Job.Kind.EXPORT: _export,
    Job.Kind.TRAIN: _train,
}

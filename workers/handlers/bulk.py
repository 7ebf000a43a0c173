"""Running the live model over a project's open documents."""

from annotator import models
from annotator.models import Job, ModelVersion
from annotator.services import jobs, preannotating, queue, suggesting, training
from mlcore.documents import Document
from mlcore.wording import counted
from workers.handlers.suggesting import suggestion_sets
from workers.loaded_models import model_in


def _preannotate(job: Job, progress: jobs.Progress) -> None:
    """What is stored is not made again, so a stopped job goes on where it was."""
    version = job.project.versions.get(pk=job.parameters["version"])
    summary = (_help if "leader" in job.parameters else _lead)(job, version, progress)
    with jobs.finishing(job) as result:
        result.update(summary=summary)


def _lead(job: Job, version: ModelVersion, progress: jobs.Progress) -> str:
    documents = preannotating.open_documents(job.project)
    total = documents.count()
    uncounted = total - preannotating.waiting_for(version).count() - job.parameters.get("taken", 0)
    for taken, batch in preannotating.shared_batches(job.pk, version):
        done = min(uncounted + taken, total)
        progress(done / max(total, 1), f"{done:,} of {counted(total, 'document')}")
        preannotating.call_helpers(job, total - done - len(batch))
        _store(job, batch, version)
    for batch in preannotating.leftovers(version):
        progress(job.progress, "The last documents")
        _store(job, batch, version)
    done = documents.count() - preannotating.waiting_for(version).count()
    return f"Version {version.number} has suggestions for {counted(done, 'document')}."


def _help(job: Job, version: ModelVersion, progress: jobs.Progress) -> str:
    done, total = 0, preannotating.open_documents(job.project).count()
    for taken, batch in preannotating.shared_batches(job.parameters["leader"], version):
        progress(min(taken / max(total, 1), 1), f"It has read {counted(done, 'document')}")
        _store(job, batch, version)
        done += len(batch)
    return f"It read {counted(done, 'document')}."


def _store(job: Job, batch: list[models.Document], version: ModelVersion) -> None:
    sets = suggestion_sets(batch, version)
    with jobs.checkpoint(job):
        suggesting.store(sets)


def _rank(job: Job, progress: jobs.Progress) -> None:
    from mlcore.suggesting.ranking import (  # This imports torch.
        Doubts,
        doubts_about,
        learning_order,
    )

    version = job.project.active_model
    if version is None or version.pk != job.parameters["version"]:
        jobs.cancel(job)  # The version that replaced it has a job of its own.
        return
    texts = queue.texts_to_rank(job.project)
    model = model_in(training.folder_of(version))
    doubts: list[Doubts] = []
    for one in doubts_about((Document("", text) for text in texts.values()), model):
        progress(len(doubts) / len(texts), "Ranking the documents")
        doubts.append(one)
    ids = list(texts)
    order = [ids[index] for index in learning_order(doubts)]
    with jobs.finishing(job):
        queue.store_ranks(job.project, order)


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.PREANNOTATE: _preannotate, Job.Kind.RANK: _rank}

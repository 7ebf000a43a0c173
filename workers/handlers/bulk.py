"""Running the live model over a project's open documents."""

from annotator.models import Job
from annotator.services import jobs, preannotating, queue, suggesting, training
from mlcore.documents import Document
from mlcore.wording import counted
from workers.handlers.suggesting import suggestion_sets
from workers.loaded_models import model_in


def _preannotate(job: Job, progress: jobs.Progress) -> None:
    """What is stored is not made again, so a stopped job goes on where it was."""
    version = job.project.versions.get(pk=job.parameters["version"])
    total = preannotating.open_documents(job.project).count()
    done = total - preannotating.waiting_for(version).count()
    for batch in preannotating.batches(version):
        progress(done / max(total, 1), f"{done:,} of {counted(total, 'document')}")
        sets = suggestion_sets(batch, version)
        with jobs.checkpoint(job):
            suggesting.store(sets)
        done += len(batch)
    with jobs.finishing(job) as result:
        result.update(
            summary=f"Version {version.number} has suggestions for {counted(done, 'document')}."
        )


def _rank(job: Job, progress: jobs.Progress) -> None:
    from mlcore.ranking import Doubts, doubts_about, learning_order  # This imports torch.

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

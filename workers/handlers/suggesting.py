"""Suggesting for the documents that people are working on."""

from collections.abc import Sequence

from annotator.models import Document, Job, ModelVersion, SuggestionSet
from annotator.services import jobs, suggesting, training
from mlcore import documents as plain
from workers.loaded_models import model_in


def suggestion_sets(documents: Sequence[Document], version: ModelVersion) -> list[SuggestionSet]:
    """What the version suggests for each document, not yet stored."""
    model = model_in(training.folder_of(version))
    texts = [plain.Document(document.name, document.text) for document in documents]
    found = zip(documents, model.annotate(texts, version.project.schema), strict=True)
    return [suggesting.as_set(document, version, items) for document, items in found]


def _suggest(job: Job, progress: jobs.Progress) -> None:
    document = Document.objects.get(pk=job.parameters["document"])
    sets = suggestion_sets([document], ModelVersion.objects.get(pk=job.parameters["version"]))
    with jobs.finishing(job):
        suggesting.store(sets)


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.SUGGEST: _suggest}

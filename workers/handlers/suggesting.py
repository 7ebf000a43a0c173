"""Suggesting for the documents that people are working on, and for those that they will be."""

from collections.abc import Sequence

import msgspec

from annotator.models import AnnotationSet, Document, Job, ModelVersion, SuggestionSet
from annotator.models.documents import decode_entries
from annotator.services import jobs, suggesting
from mlcore import documents as plain
from mlcore.annotations import Item
from mlcore.edits import items_of
from mlcore.suggesting.own_links import OwnLinks, Standing
from workers.loaded_models import model_of


def suggestion_sets(documents: Sequence[Document], version: ModelVersion) -> list[SuggestionSet]:
    """What the version suggests for each document, not yet stored."""
    model = model_of(version)
    texts = [plain.Document(document.name, document.text) for document in documents]
    found = zip(documents, model.advise(texts, version.project.schema.in_use()), strict=True)
    return [suggesting.as_set(document, version, advice) for document, advice in found]


def own_links(own: AnnotationSet, version: ModelVersion) -> OwnLinks:
    """What the version suggests for the spans that a person has added or fixed."""
    document, schema = own.document, version.project.schema.in_use()
    first = SuggestionSet.objects.get(document=document, version=version)
    standing = Standing(own.entries, items_of(decode_entries(first.entries_json).values()))
    text = plain.Document(document.name, document.text, tuple(standing.spans))
    links, hints = model_of(version).links_near(text, standing.new, schema)
    return standing.offer(links, hints, version.number, schema)


def items_in(texts: Sequence[str], version: ModelVersion) -> list[tuple[Item, ...]]:
    """What the version finds in texts that are in no project."""
    documents = [plain.Document("", text) for text in texts]
    return list(model_of(version).annotate(documents, version.project.schema.in_use()))


def _suggest(job: Job, progress: jobs.Progress) -> None:
    version = ModelVersion.objects.get(pk=job.parameters["version"])
    if "texts" in job.parameters:
        found = items_in(job.parameters["texts"], version)
        with jobs.finishing(job) as result:
            result.update(items=msgspec.to_builtins(found))
        return
    if "work" in job.parameters:
        own = AnnotationSet.objects.get(pk=job.parameters["work"])
        links = own_links(own, version)
        with jobs.finishing(job):
            suggesting.store_links(own, version, links)
        return
    unread = Document.objects.filter(pk=job.parameters["document"]).exclude(
        suggestion_sets__version=version
    )
    sets = suggestion_sets(list(unread), version)
    with jobs.finishing(job):
        suggesting.store(sets)
        suggesting.read_ahead(version.project, job.parameters.get("then", []))


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.SUGGEST: _suggest}

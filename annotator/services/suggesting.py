"""Suggestions for a document: those that are stored, and asking a worker for the rest."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

import msgspec
from django.db.models import Q
from django.utils import timezone

from annotator.models import Document, Job, ModelVersion, Project, SuggestionSet
from annotator.models.documents import decode_entries, encode_entries
from annotator.services import jobs, training
from annotator.services.annotating import Work
from mlcore.annotations import Item
from mlcore.edits import items_of
from mlcore.suggestions import as_suggestions, within_schema

State = Literal["ready", "waiting", "unavailable"]
_NO_WORKER = "No suggestions: no worker is running. They will appear when one starts."
_RETRY_AFTER = timedelta(minutes=1)


class Suggestions(msgspec.Struct):
    state: State
    message: str
    items: Sequence[Item]


def suggestions_for(document: Document, work: Work) -> Suggestions:
    project = document.project
    if work.own.finished:
        return Suggestions("unavailable", "No suggestions: this document is done.", [])
    wanted = Q(version=None) | Q(version=project.active_model_id)
    rows = SuggestionSet.objects.filter(wanted, document=document)
    stored = dict(rows.values_list("version_id", "entries_json"))
    # Where both say the same, the model's item has a confidence but the imported one is fuller.
    entries = {}
    for version in sorted(stored, key=lambda version: version is None):
        entries.update(decode_entries(stored[version]))
    items = within_schema(items_of(entries.values()), project.schema)
    if project.active_model_id is None:
        return Suggestions("ready", "", items) if items else Suggestions(*_no_model(project), [])
    if project.active_model_id in stored:
        return Suggestions("ready", "", items)
    return Suggestions(*_ask_worker(document, project.active_model_id), items)


def _no_model(project: Project) -> tuple[State, str]:
    if not training.is_training(project):
        reason = training.shortage(project) or "An admin can train a model on the Models page."
        return "unavailable", f"No suggestions yet. {reason}"
    if not jobs.has_worker(Job.Kind.TRAIN):
        return "waiting", _NO_WORKER
    return "waiting", "The first model is being trained. Its suggestions will appear here."


def _ask_worker(document: Document, version_id: int) -> tuple[State, str]:
    key = f"suggest-{document.pk}-{version_id}"
    job = Job.objects.filter(key=key).order_by("pk").last()
    if job and job.state == Job.State.FAILED and job.heard_at > timezone.now() - _RETRY_AFTER:
        return "unavailable", f"No suggestions: the model failed. {job.error}"
    if not (job and job.is_open):
        parameters = {"document": document.pk, "version": version_id}
        jobs.enqueue(document.project, Job.Kind.SUGGEST, parameters, key=key)
    if not jobs.has_worker(Job.Kind.SUGGEST):
        return "waiting", _NO_WORKER
    return "waiting", "The model is reading this document."


def as_set(document: Document, version: ModelVersion, items: Sequence[Item]) -> SuggestionSet:
    stored = encode_entries(as_suggestions(items, version.number))
    return SuggestionSet(document=document, version=version, entries_json=stored)


def store(sets: Sequence[SuggestionSet]) -> None:
    """A set that is there already stays, since someone may be looking at it."""
    SuggestionSet.objects.bulk_create(sets, ignore_conflicts=True)

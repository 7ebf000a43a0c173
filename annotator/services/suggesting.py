"""Suggestions for a document: those that are stored, and asking a worker for the rest."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

import msgspec
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone
from msgspec import UNSET, Raw, UnsetType

from annotator.models import (
    AnnotationSet,
    Document,
    Job,
    LinkSet,
    ModelVersion,
    Project,
    SuggestionSet,
)
from annotator.models.documents import decode_entries, encode_entries
from annotator.models.prepared import prepared
from annotator.services import assignments, jobs, phrases, training
from annotator.services.annotating import Work
from mlcore.annotations import Item
from mlcore.edits import items_of
from mlcore.suggesting.hints import Advice
from mlcore.suggesting.own_links import OwnLinks, made_spans
from mlcore.suggesting.suggestions import as_suggestions, within_schema
from mlcore.training.holdout import is_held_out

State = Literal["ready", "waiting", "unavailable"]
DOCUMENTS_AHEAD = 3
_NO_WORKER = "No suggestions: no worker is running. They will appear when one starts."
_BLIND = "No suggestions: this document is held out to score the model, and they would flatter it."
_RETRY_AFTER = timedelta(minutes=1)
# A document that someone opens waits for one such text at most.
_MOST_CHARACTERS_AHEAD = 5000
_NOTHING = Raw(b"{}")


class Suggestions(msgspec.Struct):
    """`model` is the number of the live version, once the items are that version's."""

    state: State
    message: str
    items: Sequence[Item] | UnsetType = ()
    hints: Raw | UnsetType = _NOTHING
    model: int | None = None
    links: Raw = _NOTHING


def suggestions_for(
    document: Document, work: Work, *, known: int | None = None, ask: bool = True
) -> Suggestions:
    """The items and hints of a `known` version are left out. Without `ask`, no job is queued."""
    project, live = document.project, document.project.active_model_id
    if work.own.finished:
        return Suggestions("unavailable", "No suggestions: this document is done.")
    if project.blind_held_out and is_held_out(document.text):
        return Suggestions("unavailable", _BLIND)
    if project.blind_sample and assignments.is_shared(document):
        return Suggestions("unavailable", "No suggestions: this document measures agreement.")
    if work.gold_changed and not work.sees_gold:
        return Suggestions("unavailable", "No suggestions: they could give this text's gold away.")
    if known is not None and _stored_by(document.pk, live, known):
        return _with_links(Suggestions("ready", "", UNSET, UNSET, known), document, work.own, ask)
    stored = {row[0]: row[1:] for row in _stored(document.pk, live)}
    number = next(filter(None, stored), None)
    # Where both say the same, the model's item has a confidence but the imported one is fuller.
    entries = {}
    for version in sorted(stored, key=lambda version: version is None):
        entries.update(decode_entries(stored[version][0]))
    items = within_schema(items_of(entries.values()), project.schema.in_use())
    if live is None:
        items += phrases.suggestions_for(document, work.own.annotator_id or 0, items)
        return Suggestions(*_no_model(project, bool(items)), items)
    if number is None:
        parameters = {"document": document.pk, "version": live}
        state, message = _ask(project, f"suggest-{document.pk}-{live}", parameters, ask)
        return Suggestions(state, message, items)
    found = Suggestions("ready", "", items, Raw(stored[number][1]), number)
    return _with_links(found, document, work.own, ask)


def read_ahead(project: Project, document_ids: Sequence[int]) -> None:
    """Have the live version read these documents, one to a job, so that others get their turn.

    A long one goes last, and to the worker for bulk work.
    """
    if (live := project.active_model_id) is None or not document_ids:
        return
    sizes = {key: size for key in document_ids for size in _size_if_unread(key, live)}
    long = {key for key, size in sizes.items() if size > _MOST_CHARACTERS_AHEAD}
    if waiting := sorted(sizes, key=lambda key: (key in long, document_ids.index(key))):
        first, *rest = waiting
        parameters = {"document": first, "version": live, "then": rest}
        queue = {"queue": jobs.QUEUES[Job.Kind.PREANNOTATE]} if first in long else {}
        jobs.enqueue(project, Job.Kind.SUGGEST, parameters | queue, key=f"ahead-{first}-{live}")


def as_set(document: Document, version: ModelVersion, advice: Advice) -> SuggestionSet:
    return SuggestionSet(
        document=document,
        version=version,
        entries_json=encode_entries(as_suggestions(advice.items, version.number)),
        hints_json=msgspec.json.encode(advice.hints).decode(),
    )


def store(sets: Sequence[SuggestionSet]) -> None:
    """A set that is there already stays, since someone may be looking at it."""
    SuggestionSet.objects.bulk_create(sets, ignore_conflicts=True)


def store_links(own: AnnotationSet, version: ModelVersion, links: OwnLinks) -> None:
    """`own` is the set as it was when the links were made for it."""
    fields = {
        "version": version,
        "basis": _basis(own, version.number),
        "links_json": msgspec.json.encode(links).decode(),
    }
    LinkSet.objects.update_or_create(work=own, defaults=fields)


def _with_links(
    found: Suggestions, document: Document, own: AnnotationSet, ask: bool
) -> Suggestions:
    """Add the links for the person's own spans. The last ones serve until new ones are made."""
    project, live = document.project, document.project.active_model_id
    if not (own.pk and project.schema.has_links() and (basis := _basis(own, found.model or 0))):
        return found
    last = next(iter(_links(own.pk, live)), None)
    if last:
        found.links = Raw(last[1])
    if not last or last[0] != basis:
        parameters = {"work": own.pk, "version": live}
        found.state, found.message = _ask(project, f"links-{own.pk}-{live}", parameters, ask)
    return found


def _basis(own: AnnotationSet, model: int) -> str:
    spans = [(s.id, s.type, s.fragments) for s in made_spans(own.entries.values(), model)]
    return hashlib.sha256(msgspec.json.encode(sorted(spans))).hexdigest()[:32] if spans else ""


def _no_model(project: Project, has_items: bool) -> tuple[State, str]:
    if training.is_training(project):
        if not jobs.has_worker(Job.Kind.TRAIN):
            return "waiting", _NO_WORKER
        done = project.jobs.filter(kind=Job.Kind.TRAIN).only("progress").latest("pk").progress
        return "waiting", f"The first model is being trained to make suggestions: {done:.0%} done."
    if has_items:
        return "ready", ""
    reason = training.shortage(project) or "An admin can train a model on the Models page."
    return "unavailable", f"No suggestions yet. {reason}"


def _ask(project: Project, key: str, parameters: dict[str, Any], ask: bool) -> tuple[State, str]:
    job = Job.objects.filter(key=key).order_by("pk").last()
    if job and job.state == Job.State.FAILED and job.heard_at > timezone.now() - _RETRY_AFTER:
        return "unavailable", f"No suggestions: the model failed. {job.error}"
    if ask and not (job and job.is_open):
        jobs.enqueue(project, Job.Kind.SUGGEST, parameters, key=key)
    if not jobs.has_worker(Job.Kind.SUGGEST):
        return "waiting", _NO_WORKER
    return "waiting", "The model is reading this document."


@prepared
def _stored(document_id: int, live: int | None) -> "QuerySet[Any, tuple[int | None, str, str]]":
    sets = SuggestionSet.objects.filter(Q(version=None) | Q(version=live), document=document_id)
    return sets.values_list("version__number", "entries_json", "hints_json")


@prepared
def _stored_by(document_id: int, live: int | None, number: int) -> "QuerySet[Any, int]":
    sets = SuggestionSet.objects.filter(document=document_id, version=live, version__number=number)
    return sets.values_list("pk", flat=True)


@prepared
def _size_if_unread(document_id: int, live: int) -> "QuerySet[Document, int]":
    stored = SuggestionSet.objects.filter(document=OuterRef("pk"), version=live)
    unread = Document.objects.filter(~Exists(stored), pk=document_id)
    return unread.exclude(status=Document.Status.GOLD).values_list(Length("text"), flat=True)


@prepared
def _links(set_id: int, live: int | None) -> "QuerySet[LinkSet, tuple[str, str]]":
    return LinkSet.objects.filter(work=set_id, version=live).values_list("basis", "links_json")

"""Bringing a corpus into a project, and never over anyone's annotations unasked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Document, Project, SuggestionSet
from annotator.models.documents import decode_entries, decode_meta, encode_entries, encode_meta
from annotator.models.prepared import insert
from annotator.services import assignments, dossiers, reimporting, schemas, training, turns
from mlcore import documents as plain
from mlcore.annotations import Item
from mlcore.edits import Entry, items_of
from mlcore.formats import Corpus, Problem
from mlcore.schema import Schema
from mlcore.schema_breaks import Rules, differences
from mlcore.schema_growth import merge_schemas, observe, with_free_overlaps
from mlcore.suggesting.suggestions import as_suggestions
from mlcore.wording import counted

_BATCH_DOCUMENTS = 500
_BATCH_CHARACTERS = 5_000_000

Key = tuple[str, str]
"""A document's name and the hash of its text."""
Batch = dict[Key, plain.Document]


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    gold: int = 0
    own: int = 0
    suggested: int = 0
    replaced: int = 0
    kept: int = 0
    member: str = ""
    new_types: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def summary(self) -> str:
        counts = {
            "already in the project": self.already_there,
            "with new gold": self.gold,
            f"with new work by {self.member}": self.own,
            "with annotations as suggestions": self.suggested,
            "with annotations replaced": self.replaced,
            "keeping other annotations that were there": self.kept,
        }
        parts = [counted(self.added, "new document")]
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        types = f" New types: {', '.join(self.new_types)}." if self.new_types else ""
        return f"Imported {'; '.join(parts)}.{types}"


def import_corpus(
    project: Project,
    corpus: Corpus,
    *,
    gold: bool = False,
    partial: bool = False,
    member: User | None = None,
    replace: bool = False,
    author: User | None = None,
    on_batch: Callable[[int], None] = lambda saved: None,
) -> ImportReport:
    """The annotations become gold, or the work of `member`, or else suggestions.

    Each batch of documents commits by itself, so that people's saves do not wait for the whole.
    `on_batch` runs inside that transaction, with the number saved. An import that was stopped is
    completed by running it again.
    """
    report = ImportReport(member=member.username if member else "")
    corpus, outdated = reimporting.brought_up_to_date(project, corpus)
    report.remarks += map(str, outdated)
    # This reads every annotation, so it is done under the lock only if the schema has moved.
    expected, ready = project.schema, grown(project.schema, corpus)
    with transaction.atomic():
        on_batch(0)
        before = project.locked().schema
        schemas.change(project, lambda now: ready if now == expected else grown(now, corpus))
    report.new_types = new_names(before, project.schema)
    report.remarks += map(str, schema_problems(project.schema, corpus))
    complete_for = frozenset() if partial else project.schema.type_names()
    sets = _SetWriter(None if gold else member, complete_for, replace, author, report)
    for batch in turns.taking_turns(batches(corpus.documents)):
        annotated = {key: d for key, d in batch.items() if d.items is not None}
        offered, kept = annotated, {}
        if gold:
            offered = {key: d for key, d in annotated.items() if d.untyped_pairs()}
            kept = {key: d.as_gold_for(project.schema) for key, d in annotated.items()}
        elif member:
            offered, kept = {}, annotated
        encoded = {key: encode_entries(d.items or ()) for key, d in kept.items()}
        suggested = {key: as_suggestions(d.items) for key, d in offered.items() if d.items}
        with transaction.atomic():
            ids = _add_texts(project, batch, report)
            sets.write({ids[key]: (d, encoded[key]) for key, d in kept.items()})
            _add_suggestions({ids[key]: items for key, items in suggested.items()}, replace)
            report.suggested += len(suggested)
            on_batch(report.added + report.already_there)
    if report.gold:
        training.retrain_if_due(project)
    return report


def grown(schema: Schema, corpus: Corpus) -> Schema:
    annotations = (document.items for document in corpus.documents)
    merged = observe(merge_schemas(schema, corpus.schema), annotations)
    return merged if corpus.schema.overlaps else with_free_overlaps(merged, known=schema)


def new_names(old: Schema, new: Schema) -> list[str]:
    def names(schema: Schema) -> frozenset[str]:
        values = (f"{a.name}={value}" for a in schema.attributes for value in a.values)
        flags = (attribute.name for attribute in schema.attributes if not attribute.values)
        return schema.type_names().union(values, flags)

    return sorted(names(new) - names(old))


def schema_problems(schema: Schema, corpus: Corpus) -> Iterator[Problem]:
    """Where the corpus disagrees with the schema that it will have in the project."""
    if names := ", ".join(differences(schema, corpus.schema)):
        message = f"The project has other rules for {names} than the files, and keeps its own."
        yield Problem("The schema", None, message, error=False)
    rules = Rules(schema)
    for document in corpus.documents:
        file, line, places = document.source or plain.Source(document.name)
        items = document.items or ()
        for index, fault in rules.breaks(items):
            message = f"{items[index].id} arrives, but breaks the schema: {fault}."
            yield Problem(*(places[index] if places else (file, line)), message, error=False)


def batches(documents: Iterable[plain.Document]) -> Iterator[Batch]:
    batch: Batch = {}
    size = 0
    for document in documents:
        batch[document.name, Document.hash_of(document.text)] = document
        size += len(document.text)
        if len(batch) == _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def ids_among(documents: QuerySet[Document], keys: Iterable[Key]) -> dict[Key, int]:
    wanted = set(keys)
    named = documents.filter(name__in={name for name, _ in wanted})
    rows = named.values_list("name", "text_hash", "pk")
    return {(name, digest): pk for name, digest, pk in rows if (name, digest) in wanted}


def same_annotations(first: Iterable[Entry], second: Iterable[Entry]) -> bool:
    """Whether they say the same, whatever their ids and origins."""

    def content(items: Sequence[Item]) -> set[object]:
        return {(i.id, frozenset(getattr(i, "arguments", ()))) for i in as_suggestions(items)}

    ours, theirs = items_of(first), items_of(second)
    return ours == theirs or content(ours) == content(theirs)


def _add_texts(project: Project, batch: Batch, report: ImportReport) -> dict[Key, int]:
    # The lock is the one that an annotator's save takes. All who take many do so in this order.
    locked = project.documents.select_for_update(no_key=True).order_by("pk")
    ids = ids_among(locked, batch)
    _add_metadata({pk: batch[key] for key, pk in ids.items() if batch[key].meta}, report)
    rows = [
        {
            "project_id": project.pk,
            "name": name,
            "text_hash": digest,
            "text": document.text,
            "tokenised": document.tokenised,
            "meta_json": encode_meta(document.meta),
        }
        for (name, digest), document in batch.items()
        if (name, digest) not in ids
    ]
    report.added += len(rows)
    report.already_there += len(ids)
    # Another import may be adding the same documents.
    insert(Document, rows, ignore_conflicts=True)
    return ids_among(locked, batch) if rows else ids


def _add_metadata(documents: dict[int, plain.Document], report: ImportReport) -> None:
    for pk, stored in Document.objects.filter(pk__in=documents).values_list("pk", "meta_json"):
        old, new = decode_meta(stored), documents[pk].meta
        if others := ", ".join(documents[pk].meta_unlike(old)):
            report.remarks.append(f"{documents[pk].name} keeps the {others} that it already has.")
        if new.keys() - old.keys():
            Document.objects.filter(pk=pk).update(meta_json=encode_meta({**new, **old}))


@dataclass
class _SetWriter:
    """Writes one member's sets or, with no `annotator`, the gold."""

    annotator: User | None
    complete_for: frozenset[str]
    replace: bool
    author: User | None
    report: ImportReport

    def write(self, documents: dict[int, tuple[plain.Document, str]]) -> None:
        """Each document comes with its items encoded."""
        sets = AnnotationSet.objects.filter(document__in=documents)
        present = {found.document_id: found for found in sets.filter(annotator=self.annotator)}
        # A tab that is open on the gold is at its revision, and must see the new set as a change.
        seen = dict(sets.filter(annotator=None).values_list("document_id", "revision"))
        rows = []
        for pk, (document, stored) in documents.items():
            known = (
                []
                if self.annotator
                else sorted(filter(document.is_complete_for, self.complete_for))
            )
            if pk in present:
                self._meet(present[pk], document, known)
                continue
            rows.append(
                {
                    "document_id": pk,
                    "annotator_id": self.annotator and self.annotator.pk,
                    "revision": seen.get(pk, 0) + 1,
                    "entries_json": stored,
                    "complete_for": known,
                }
            )
        insert(AnnotationSet, rows)
        changed = Document.objects.filter(pk__in=documents.keys() - present.keys())
        if self.annotator:
            assignments.assign_all(changed, self.annotator)
            self.report.own += len(rows)
        else:
            changed.update(status=Document.Status.GOLD, short_handed=False)
            self.report.gold += len(rows)

    def _meet(self, present: AnnotationSet, document: plain.Document, known: list[str]) -> None:
        entries, items = present.entries, document.items or ()
        same = same_annotations(entries.values(), items)
        if same and bool(known) == bool(present.complete_for):
            return
        if self.replace:
            self._replace(present, entries if same else {item.id: item for item in items}, known)
        elif same:
            state = "partial" if known else "complete"
            self.report.remarks.append(
                f"{document.name} already has this gold, which stays {state}."
            )
        else:
            what = f"work by {self.annotator.username}" if self.annotator else "gold"
            self.report.remarks.append(f"{document.name} already has other {what}, which was kept.")
            self.report.kept += 1

    def _replace(self, present: AnnotationSet, new: dict[str, Entry], known: list[str]) -> None:
        """As a revision in the log, so that what was there is not lost."""
        present.complete_for = known
        with dossiers.held(present.document) as dossier:
            dossier.commit(present, new, self.author, "import")
        if self.annotator:
            assignments.note_edit(assignments.turn_of(present.document, self.annotator))
        self.report.replaced += 1


def _add_suggestions(suggested: dict[int, list[Item]], replace: bool) -> None:
    earlier = SuggestionSet.objects.filter(document__in=suggested, version=None)
    stored = {} if replace else dict(earlier.values_list("document_id", "entries_json"))
    rows = []
    for pk, items in suggested.items():
        entries = decode_entries(stored[pk]) if pk in stored else {}
        entries.update((item.id, item) for item in items)
        rows.append({"document_id": pk, "entries_json": encode_entries(entries.values())})
    earlier.delete()
    insert(SuggestionSet, rows)

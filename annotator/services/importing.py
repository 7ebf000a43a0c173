"""Bringing a corpus into a project, whole or not at all, and never over anyone's annotations."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db import transaction

from annotator.models import AnnotationSet, Document, Project, SuggestionSet
from annotator.models.documents import decode_entries, encode_entries
from annotator.services import schemas
from mlcore import documents as plain
from mlcore.edits import Entry, items_of
from mlcore.formats import Corpus
from mlcore.schema_growth import merge_schemas, observe
from mlcore.suggestions import as_suggestions
from mlcore.wording import counted

_BATCH = 500


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    gold: int = 0
    suggested: int = 0
    new_types: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def summary(self) -> str:
        counts = {
            "already in the project": self.already_there,
            "with new gold": self.gold,
            "with annotations as suggestions": self.suggested,
        }
        parts = [counted(self.added, "new document")]
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        types = f" New types: {', '.join(self.new_types)}." if self.new_types else ""
        return f"Imported {'; '.join(parts)}.{types}"


@transaction.atomic
def import_corpus(
    project: Project, corpus: Corpus, *, gold: bool = False, partial: bool = False
) -> ImportReport:
    report = ImportReport()
    old_types = project.locked().schema.type_names()
    annotations = [document.items for document in corpus.documents]
    schemas.change(
        project, lambda schema: observe(merge_schemas(schema, corpus.schema), annotations)
    )
    report.new_types = sorted(project.schema.type_names() - old_types)
    complete_for = frozenset() if partial else project.schema.type_names()
    for start in range(0, len(corpus.documents), _BATCH):
        ids = _add_texts(project, corpus.documents[start : start + _BATCH], report)
        annotated = {pk: document for pk, document in ids.items() if document.items is not None}
        if gold:
            _add_suggestions({pk: d for pk, d in annotated.items() if d.untyped_pairs()}, report)
            annotated = {pk: d.as_gold_for(project.schema) for pk, d in annotated.items()}
            _add_gold(annotated, complete_for, report)
        else:
            _add_suggestions(annotated, report)
    return report


def _add_texts(
    project: Project, documents: list[plain.Document], report: ImportReport
) -> dict[int, plain.Document]:
    keyed = {(d.name, hashlib.sha256(d.text.encode()).hexdigest()): d for d in documents}
    present = project.documents.filter(name__in=[document.name for document in documents])
    ids = {
        (name, digest): pk for name, digest, pk in present.values_list("name", "text_hash", "pk")
    }
    rows = Document.objects.bulk_create(
        Document(project_id=project.pk, name=name, text_hash=digest, text=document.text)
        for (name, digest), document in keyed.items()
        if (name, digest) not in ids
    )
    ids.update(((row.name, row.text_hash), row.pk) for row in rows)
    report.added += len(rows)
    report.already_there += len(keyed) - len(rows)
    return {ids[key]: document for key, document in keyed.items()}


def _add_gold(
    documents: dict[int, plain.Document], types: frozenset[str], report: ImportReport
) -> None:
    present = AnnotationSet.objects.filter(document__in=documents, annotator=None)
    kept = {gold.document_id: gold for gold in present}
    rows = []
    for pk, document in documents.items():
        known = sorted(name for name in types if document.is_complete_for(name))
        if pk not in kept:
            stored = encode_entries(document.items or ())
            rows.append(
                AnnotationSet(document_id=pk, revision=1, entries_json=stored, complete_for=known)
            )
        elif _content(kept[pk].entries.values()) != _content(document.items or ()):
            report.remarks.append(f"{document.name} already has other gold, which was kept.")
        elif bool(known) != bool(kept[pk].complete_for):
            state = "partial" if known else "complete"
            report.remarks.append(f"{document.name} already has this gold, which stays {state}.")
    AnnotationSet.objects.bulk_create(rows)
    Document.objects.filter(pk__in=[row.document_id for row in rows]).update(
        status=Document.Status.GOLD
    )
    report.gold += len(rows)


def _content(entries: Iterable[Entry]) -> set[object]:
    """What the entries say, whatever their ids and origins."""
    suggestions = as_suggestions(items_of(entries))
    return {(item.id, frozenset(getattr(item, "arguments", ()))) for item in suggestions}


def _add_suggestions(documents: dict[int, plain.Document], report: ImportReport) -> None:
    earlier = SuggestionSet.objects.filter(document__in=documents, version=None)
    entries = {
        pk: decode_entries(stored)
        for pk, stored in earlier.values_list("document_id", "entries_json")
    }
    for pk, document in documents.items():
        if document.items:
            entries.setdefault(pk, {}).update(
                (item.id, item) for item in as_suggestions(document.items)
            )
            report.suggested += 1
    earlier.delete()
    SuggestionSet.objects.bulk_create(
        SuggestionSet(document_id=pk, entries_json=encode_entries(found.values()))
        for pk, found in entries.items()
    )

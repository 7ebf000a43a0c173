"""A project's term list: each term, with the name of its type or with none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache

from django.db.models import QuerySet

from annotator.models import Project, TermList
from annotator.models.prepared import prepared
from mlcore.schema import Schema, SpanType
from mlcore.suggesting.known_phrases import term_index

Stamp = tuple[int, datetime]
"""A row's key and the time of its last change, under which to cache what is made from it."""

_MOST_SHOWN = 40


def typed_terms(project: Project) -> dict[str, str]:
    stored = TermList.objects.filter(project=project).values_list("terms", flat=True).first()
    rows = (line.partition("\t") for line in stored.split("\n")) if stored else ()
    return {term: name for term, _, name in rows}


def replace(project: Project, terms: Mapping[str, str]) -> None:
    stored = {
        "terms": "\n".join(f"{term}\t{name}" for term, name in terms.items()),
        "index": "\n".join(term_index(terms)),
    }
    TermList.objects.update_or_create(project=project, defaults=stored)


def replace_keeping_types(project: Project, terms: Mapping[str, str]) -> None:
    """A term that comes with no type keeps the one that it had in the list."""
    old = typed_terms(project)
    replace(project, {term: name or old.get(term, "") for term, name in terms.items()})


def rename_type(project: Project, old: SpanType, new: str) -> None:
    names, listed = {old.name.lower(), old.label.lower()} - {""}, typed_terms(project)
    if any(name.lower() in names for name in listed.values()):
        replace(project, {t: new if name.lower() in names else name for t, name in listed.items()})


def summary(project: Project) -> dict[str, object]:
    """The commonest types in the list, each with its count and its first few terms."""
    terms = typed_terms(project)
    groups: dict[str, list[str]] = defaultdict(list)
    for term, name in terms.items():
        groups[name].append(term)
    names = type_names(project.schema)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    rows = [
        {"type": name, "known": name.lower() in names, "count": len(own), "examples": own[:4]}
        for name, own in ranked[:_MOST_SHOWN]
    ]
    return {"total": len(terms), "rows": rows, "more": len(ranked) - len(rows)}


def type_names(schema: Schema) -> dict[str, str]:
    """The span types, by each way in which a list may name them, in lower case."""
    labels = {(span.label or span.name).lower(): span.name for span in schema.spans}
    return labels | {span.name.lower(): span.name for span in schema.spans}


def stamp_of(project: Project) -> Stamp | None:
    return next(iter(_stamps(project.pk)), None)


@prepared
def _stamps(project_id: int) -> "QuerySet[TermList, Stamp]":
    return TermList.objects.filter(project=project_id).values_list("pk", "updated_at")


@lru_cache(maxsize=4)
def index_at(stamp: Stamp) -> Sequence[str]:
    stored = TermList.objects.values_list("index", flat=True).get(pk=stamp[0])
    return stored.split("\n") if stored else ()

"""Files that are older than a project's renames and corrections, and must not undo them."""

from dataclasses import replace

from msgspec.structs import replace as changed

from annotator.models import Document, Project
from mlcore import documents as plain
from mlcore.formats import Corpus, Problem
from mlcore.renames import Renames
from mlcore.schema import Schema


def brought_up_to_date(project: Project, corpus: Corpus) -> tuple[Corpus, list[Problem]]:
    """Without texts that were corrected since, and with today's names for the types."""
    earlier = Document.with_removed.filter(project=project, removed_at__isnull=False)
    rows = earlier.filter(corrected_to__isnull=False).defer("text")
    corrected = {
        (one.name, one.text_hash): now.text_hash
        for one in rows
        if not (now := one.latest()).removed_at
    }
    names, former = {name for name, _ in corrected}, project.former_names
    if not (corrected or former):
        return corpus, []
    documents, remarks = [], []
    for one in corpus.documents:
        digest = Document.hash_of(one.text) if one.name in names else ""
        if corrected.get((one.name, digest), digest) == digest:
            documents.append(_renamed(one, former) if former else one)
        else:
            message = "The project has a corrected text of it, so it is left out."
            remarks.append(Problem(one.name, None, message, error=False))
    schema = _renamed_schema(corpus.schema, former)
    for section in ("spans", "relations", "attributes"):
        used = {one.name for one in getattr(corpus.schema, section)}
        remarks += [
            Problem("The schema", None, f"{old} arrives as {new}, its name here.", error=False)
            for old, new in getattr(former, section).items()
            if old in used
        ]
    return replace(corpus, documents=documents, schema=schema), remarks


def _renamed(document: plain.Document, former: Renames) -> plain.Document:
    names, known = former.relations | former.spans, document.complete_for
    used = {item.type for item in document.items or ()}.union(known or ())
    if used.isdisjoint(names) and used.isdisjoint(former.attributes):
        return document
    return replace(
        document,
        items=document.items and tuple(map(former.entry, document.items)),
        complete_for=known and frozenset(names.get(name, name) for name in known),
    )


def _renamed_schema(schema: Schema, former: Renames) -> Schema:
    """The project has the types that the former ones became, and keeps its own rules for them."""
    rest = {
        section: tuple(
            t for t in getattr(schema, section) if t.name not in getattr(former, section)
        )
        for section in ("spans", "relations", "attributes")
    }
    return former.in_rules(changed(schema, **rest))

"""What an import would do, found without changing anything."""

from collections import Counter
from dataclasses import dataclass

from annotator.models import AnnotationSet, Document, Project
from annotator.services import importing, reimporting
from mlcore.annotations import Attribute, Equivalence, Event, Note, Reference, Relation, Span
from mlcore.formats import Corpus, Problem
from mlcore.wording import counted

_NOUNS = {
    Span: "span",
    Relation: "relation",
    Equivalence: "equivalence set",
    Event: "event",
    Attribute: "attribute",
    Reference: "reference",
    Note: "note",
}
_SAMPLES = 3
_SAMPLE_LENGTH = 200


@dataclass(frozen=True)
class Preview:
    """`other_gold` counts the documents whose gold in the project differs from the files.

    `renamed` counts the new ones whose text the project has under another name.
    """

    formats: dict[str, int]
    documents: int
    annotated: int
    already_there: int
    other_gold: int
    renamed: int
    annotations: list[tuple[str, int]]
    new_types: list[str]
    columns: list[str]
    samples: list[tuple[str, str]]
    errors: int
    remarked: int

    def sentences(self) -> list[str]:
        formats = ", ".join(f"{name} ({number:,})" for name, number in self.formats.items())
        annotations = ", ".join(counted(number, noun) for noun, number in self.annotations)
        renamed = f"In the project under other names, and would be added again: {self.renamed:,}."
        return [
            f"Format: {formats or 'none'}.",
            f"{counted(self.documents, 'document')}: {self.annotated:,} annotated, "
            f"{self.already_there:,} already in the project, {self.other_gold:,} with other gold.",
            *([renamed] if self.renamed else []),
            f"Annotations: {annotations or 'none'}.",
            f"New types: {', '.join(self.new_types) or 'none'}.",
        ]


def preview(project: Project | None, corpus: Corpus) -> tuple[Preview, list[Problem]]:
    """Also every problem, with errors first. With no project, it is as for a new one."""
    before, outdated = (project or Project()).schema, list[Problem]()
    if project:
        corpus, outdated = reimporting.brought_up_to_date(project, corpus)
    schema = importing.grown(before, corpus)
    already_there = other_gold = renamed = 0
    present = project.documents.all() if project else Document.objects.none()
    texts = set(present.values_list("text_hash", flat=True))
    for batch in importing.batches(corpus.documents):
        ids = importing.ids_among(present, batch)
        annotated = {pk: batch[key] for key, pk in ids.items() if batch[key].items is not None}
        already_there += len(ids)
        renamed += sum(key not in ids and key[1] in texts for key in batch)
        for gold in AnnotationSet.objects.filter(document__in=annotated, annotator=None):
            items = annotated[gold.document_id].as_gold_for(schema).items or ()
            other_gold += not importing.same_annotations(gold.entries.values(), items)
    kinds = Counter(
        _NOUNS[type(item)] for document in corpus.documents for item in document.items or ()
    )
    problems = [*corpus.problems, *outdated, *importing.schema_problems(schema, corpus)]
    found = Preview(
        formats=dict(corpus.formats),
        documents=len(corpus.documents),
        annotated=sum(document.items is not None for document in corpus.documents),
        already_there=already_there,
        other_gold=other_gold,
        renamed=renamed,
        annotations=[(noun, kinds[noun]) for noun in _NOUNS.values() if kinds[noun]],
        new_types=importing.new_names(before, schema),
        columns=list(corpus.columns),
        samples=[(d.name, d.text[:_SAMPLE_LENGTH]) for d in corpus.documents[:_SAMPLES]],
        errors=len(corpus.errors()),
        remarked=sum(not problem.error for problem in problems),
    )
    return found, sorted(problems, key=lambda problem: not problem.error)

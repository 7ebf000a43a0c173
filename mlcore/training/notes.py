"""What users should know about a model that was just trained, as sentences."""

from collections.abc import Iterable, Iterator, Sequence

from mlcore.analysis.pipelines import Pipeline
from mlcore.documents import Document
from mlcore.recipes.options import Options
from mlcore.recipes.settings import Recipe
from mlcore.saved.manifest import Labels
from mlcore.schema import Schema


def pipeline_notes(pipeline: Pipeline, options: Options) -> Iterator[str]:
    if not pipeline.parses:
        missing = pipeline.name.startswith("blank:") and pipeline.name != options.spacy_model
        cause = "could not be found or downloaded" if missing else "has no parser"
        yield (
            f"No parser was available: the spaCy pipeline {options.spacy_model} {cause}. "
            "This model learnt from plain tokens and the words between the spans."
        )


def system_notes(recipe: Recipe, options: Options) -> Iterator[str]:
    if recipe.keeps_all_spans and not options.wordnet:
        yield "No WordNet folder is set, so this model lacks the paper's WordNet features."
    if options.advanced.spans in ("ntnu-2", "ntnu-3") and not options.terms:
        yield "The project has no term list, so this model lacks the paper's features for terms."


def gold_notes(
    gold: Sequence[Document], held_out: Sequence[Document], labels: Labels, schema: Schema
) -> Iterator[str]:
    def never_complete(names: Iterable[str]) -> str:
        return ", ".join(n for n in names if not any(one.is_complete_for(n) for one in gold))

    learnt = {*labels.spans, *labels.relations}
    if unseen := ", ".join(sorted(schema.type_names() - learnt)):
        yield f"The gold has no usable example of these types, so none is suggested: {unseen}."
    if names := never_complete(labels.spans):
        yield (
            "No gold document is complete for these types, so only phrases that are already "
            f"marked with them are suggested: {names}. "
            "Finishing a few documents will show the model what to leave unmarked."
        )
    if names := never_complete(labels.relations):
        yield (
            "No gold document is complete for these relations, so the model can name a given pair "
            f"with them but does not suggest them: {names}."
        )
    if not all(document.is_complete_for(name) for document in held_out for name in learnt):
        yield (
            "Some held-out gold is partial. A suggestion that it is silent on does not count as "
            "wrong, so precision and F1 are too high."
        )

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.management.base import SiteCommand
from annotator.services import projects, training
from mlcore.annotations import spans_of
from mlcore.cli import console
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import Corpus
from mlcore.formats.writing import check_destination
from mlcore.schema import Schema
from mlcore.schema_growth import merge_schemas


class Command(SiteCommand):
    help = "Write the active model's annotations for the texts in IN as brat files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("source", metavar="IN", type=Path, help="a file, a folder or a .zip")
        console.add_output(parser, with_format=False)
        parser.add_argument(
            "--given",
            choices=["spans", "pairs"],
            help="take IN's spans, or its spans and linked pairs, and predict only the rest",
        )
        console.add_skip_bad(parser)
        console.add_column(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        project = projects.named(options["project"])
        if project.active_model is None:
            raise UserError(f"{project} has no model. Make one with `glossator train`.")
        check_destination(options["out"], options["force"])
        given = options["given"]
        corpus = console.read(
            [options["source"]],
            skip_bad=options["skip_bad"],
            texts_only=not given,
            column=options["column"],
        )
        if given and all(document.items is None for document in corpus.documents):
            raise UserError(f"--given {given} needs annotations, and {options['source']} has none.")

        # This brings torch and spaCy, which take seconds to import.
        from mlcore.model import load_model
        from mlcore.suggesting.renamed_model import RenamedModel

        version = project.active_model
        loaded = load_model(training.folder_of(version), settings.DEVICE, training.cache())
        model = RenamedModel(loaded, version.renames)
        predictions = model.annotate(corpus.documents, project.schema.in_use(), given)
        documents = (
            Document(d.name, d.text, items)
            for d, items in zip(corpus.documents, predictions, strict=True)
        )
        schema = project.schema
        if given:
            _warn_of_foreign_types(corpus, schema)
            schema = merge_schemas(schema, corpus.schema)
        console.write(
            documents, len(corpus.documents), schema, options["out"], "brat", options["force"]
        )


def _warn_of_foreign_types(corpus: Corpus, schema: Schema) -> None:
    used = {span.type for document in corpus.documents for span in spans_of(document.items or ())}
    if names := ", ".join(sorted(name for name in used if not schema.span_type(name))):
        console.warn([f"The project lacks these span types, so they may get no links: {names}."])

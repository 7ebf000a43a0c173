from argparse import ArgumentParser
from typing import Any

from annotator.management.base import SiteCommand
from annotator.services import gold, projects, transfers
from mlcore import console
from mlcore.wording import counted


class Command(SiteCommand):
    help = "Export a project's gold data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        console.add_output(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        project = projects.named(options["project"])
        total = transfers.exportable(project)
        documents = gold.gold_documents(project)
        console.write(
            documents, total, project.schema, options["out"], options["format"], options["force"]
        )
        if rest := project.documents.count() - total:
            self.stdout.write(f"Left out, as not gold: {counted(rest, 'document')}.")

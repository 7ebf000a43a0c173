from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from annotator.management.base import SiteCommand
from annotator.services import importing, projects
from mlcore import console


class Command(SiteCommand):
    help = "Import files, folders or zips, and create the project if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument(
            "--gold", action="store_true", help="make the annotations gold, not suggestions"
        )
        parser.add_argument(
            "--partial",
            action="store_true",
            help="in that gold, what is not marked is unknown rather than absent",
        )
        console.add_skip_bad(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["partial"] and not options["gold"]:
            console.warn(["--partial describes gold. Without --gold these become suggestions."])
        corpus = console.read(options["paths"], skip_bad=options["skip_bad"])
        with transaction.atomic():
            project = projects.find(options["project"]) or projects.create(options["project"])
            report = importing.import_corpus(
                project, corpus, gold=options["gold"], partial=options["partial"]
            )
        console.warn(report.remarks)
        self.stdout.write(report.summary())

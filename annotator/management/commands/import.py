from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotator.management.base import SiteCommand
from annotator.models import Project
from annotator.services import importing, previewing, projects
from mlcore.cli import console
from mlcore.errors import UserError


class Command(SiteCommand):
    help = "Import files, folders or zips, and create the project if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        becomes = parser.add_mutually_exclusive_group()
        becomes.add_argument(
            "--gold", action="store_true", help="make the annotations gold, not suggestions"
        )
        becomes.add_argument("--member", metavar="USER", help="make them this member's work")
        parser.add_argument(
            "--partial",
            action="store_true",
            help="in that gold, what is not marked is unknown rather than absent",
        )
        parser.add_argument(
            "--replace", action="store_true", help="replace the annotations that are already there"
        )
        parser.add_argument(
            "--preview", action="store_true", help="say what would arrive, and change nothing"
        )
        console.add_skip_bad(parser)
        console.add_column(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["partial"] and not options["gold"]:
            console.warn(["--partial describes gold, so without --gold it does nothing."])
        project = projects.find(options["project"])
        member = _member(project, options["member"]) if options["member"] else None
        corpus = console.read(
            options["paths"],
            skip_bad=options["skip_bad"] or options["preview"],
            column=options["column"],
        )
        if options["preview"]:
            found, problems = previewing.preview(project, corpus)
            said = set(corpus.problems)
            console.warn([problem for problem in problems if problem not in said])
            self.stdout.write("\n".join(found.sentences()))
            return
        with console.progress_bar("Saving") as progress:
            report = importing.import_corpus(
                project or projects.create(options["project"]),
                corpus,
                gold=options["gold"],
                partial=options["partial"],
                member=member,
                replace=options["replace"],
                on_batch=lambda saved: progress(saved / max(len(corpus.documents), 1)),
            )
        console.warn(report.remarks)
        self.stdout.write(report.summary())


def _member(project: Project | None, name: str) -> User:
    if project is None:
        raise UserError("--member needs a project that exists, with that member.")
    return projects.user_among(projects.people_in(project), name, f"is not a member of {project}")

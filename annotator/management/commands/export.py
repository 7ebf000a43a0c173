from argparse import ArgumentParser
from typing import Any

from annotator.management.base import SiteCommand
from annotator.services import exporting, projects
from mlcore.cli import console
from mlcore.formats.writing import check_destination


class Command(SiteCommand):
    help = "Export a project's gold data, or one member's work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        console.add_output(parser)
        parser.add_argument("--member", metavar="USER", help="their work instead of the gold")
        parser.add_argument(
            "--status", choices=exporting.STATUSES, default="", help="only documents of this status"
        )
        parser.add_argument("--folder", default="", help="only documents in this folder")
        parser.add_argument(
            "--with-unannotated",
            action="store_true",
            help="also the documents without these annotations, as texts alone",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project = projects.named(options["project"])
        check_destination(options["out"], options["force"])
        people, name = exporting.workers_on(project), options["member"]
        selection = exporting.Selection(
            projects.user_among(people, name, f"has no work in {project}").pk if name else None,
            *map(options.__getitem__, ("status", "folder", "with_unannotated", "split", "seed")),
        )
        plan = exporting.checked_plan(project, selection)
        console.write(
            exporting.parts(project, selection, plan),
            plan.total,
            project.schema,
            options["out"],
            options["format"],
            options["force"],
            column_per_type=options["column_per_type"],
            losses=options["losses"],
        )
        for remark in plan.remarks():
            self.stdout.write(remark)

import os
from argparse import ArgumentParser
from typing import Any

from annotator.management.base import PlainCommand
from annotator.management.processes import worker_command
from annotator.services import operations, site
from mlcore.errors import UserError


class Command(PlainCommand):
    help = "Run one worker until Ctrl+C. It may be on another host than the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=operations.QUEUE_NAMES)
        parser.add_argument(
            "--check", action="store_true", help="only check that this host has a live one for each"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        queues = options["queues"]
        if options["check"]:
            if lacking := [queue for queue in queues if not operations.has_worker_here(queue)]:
                raise UserError(f"This host has no live worker for {', '.join(lacking)}.")
            return
        # Only the web server migrates, since workers on several hosts would do it at once.
        if site.is_behind():
            raise UserError("The database is not ready. Start this version's web server first.")
        command = worker_command(*queues)
        os.execv(command[0], command)

import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import IO, Any

from django.conf import settings

from annotator.management.base import PlainCommand
from annotator.models import Project
from annotator.services import backups, indexing
from mlcore.cli import console

_OTHER_KEY = (
    "This site has another secret key than the backup's had, so people must log in again, and "
    "invitations need new links. Passwords still work."
)


class Command(PlainCommand):
    help = "Fill a new site from a backup, on either database. Start its server afterwards."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="IN", help="a backup, or - for standard input")

    def handle(self, *args: Any, **options: Any) -> None:
        with _opened(options["source"]) as source, console.progress_bar("Starting") as progress:
            contents, same_key = backups.restore(source, progress)
        for project in Project.objects.order_by("name"):
            with console.progress_bar(project.name) as progress:
                indexing.take_all(project, progress)
        if not same_key:
            console.warn([_OTHER_KEY])
        self.stdout.write(f"Restored {contents}.")


def _opened(name: str) -> IO[bytes]:
    if name != "-":
        return Path(name).open("rb")
    # A zip is read from its end.
    copy = tempfile.TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115
    shutil.copyfileobj(sys.stdin.buffer, copy)
    return copy

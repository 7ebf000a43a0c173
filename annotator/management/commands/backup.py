import os
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.management.base import PlainCommand
from annotator.services import backups
from annotator.services.jobs import Progress
from mlcore.cli import console
from mlcore.errors import UserError


class Command(PlainCommand):
    help = "Write the whole site into one zip. People can go on working meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="a new .zip file, or - for standard output")
        parser.add_argument("--force", action="store_true", help="replace OUT if it exists")

    def handle(self, *args: Any, **options: Any) -> None:
        with console.progress_bar("Starting") as progress:
            if options["out"] != "-":
                contents = _write_file(Path(options["out"]), options["force"], progress)
            elif sys.stdout.isatty():
                raise UserError("A backup is a zip. Send it to a file: glossator backup - > FILE")
            else:
                contents = backups.write(sys.stdout.buffer, progress)
        print(f"Backed up {contents}.", file=sys.stderr)


def _write_file(path: Path, force: bool, progress: Progress) -> backups.Contents:
    """It gets its name only when it is whole, and only its owner can read it."""
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"{path} must name a file, in a folder that exists.")
    if path.exists() and not force:
        raise UserError(f"{path} exists. --force replaces it.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".glossator-") as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        with draft.open("wb") as out:
            contents = backups.write(out, progress)
            out.flush()
            os.fsync(out.fileno())
        draft.replace(path)
    return contents

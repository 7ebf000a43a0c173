"""The `glossator` command. What needs no database runs without loading Django."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mlcore.errors import UserError

USAGE = """\
usage: glossator COMMAND [options]

  serve      Run the web server and the workers
  worker     Run one worker, here or on another host
  import     Import files, folders or zips into a project
  export     Export a project's gold data
  train      Train a model on a project's gold data
  predict    Annotate files with a project's active model
  convert    Convert files from one format to another
  evaluate   Score one set of files against another
  alignment  List the spans that do not start and end with a token
  reindex    Make the search index again
  backup     Write the whole site into one zip, while people work
  restore    Fill a new site from a backup

`glossator COMMAND --help` lists a command's options. Django's management commands, such as
`changepassword`, work too: `glossator help` lists them."""


def main() -> None:
    # A type or project name must not crash a report on a terminal that cannot show it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _dispatch(sys.argv[1:])
    except (UserError, OSError) as error:
        sys.exit(f"glossator: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(arguments: list[str]) -> None:
    match arguments:
        case [] | ["-h" | "--help"]:
            print(USAGE)
        case ["--version"]:
            from importlib.metadata import version

            print(version("glossator"))
        case ["help", "serve" | "convert" | "evaluate" | "alignment" as name]:
            _dispatch([name, "--help"])
        case ["serve", *rest]:
            from annotator.management import serving

            serving.run(rest)
        case ["convert" | "evaluate" | "alignment", *_]:
            from mlcore.cli import commands

            commands.run(arguments)
        case _:
            from django.core.management import execute_from_command_line

            os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
            with database_errors_explained():
                execute_from_command_line(["glossator", *arguments])


@contextmanager
def database_errors_explained() -> Iterator[None]:
    from django.db import OperationalError

    try:
        yield
    except OperationalError as error:
        raise UserError(f"The database failed: {' '.join(str(error).split())}") from error

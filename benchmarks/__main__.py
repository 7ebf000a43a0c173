"""`python -m benchmarks`."""

import signal
import sys
from argparse import ArgumentParser

from benchmarks.editor import command as editor
from benchmarks.effort import command as effort
from benchmarks.load import command as load
from benchmarks.models import command as models
from benchmarks.papers import command as papers
from benchmarks.scale import command as scale
from benchmarks.server import command as server
from mlcore.errors import UserError

BENCHMARKS = {
    "editor": editor,
    "effort": effort,
    "load": load,
    "models": models,
    "papers": papers,
    "scale": scale,
    "server": server,
}


def main() -> None:
    parser = ArgumentParser("python -m benchmarks", description="Time Glossator beside its peers.")
    choices = parser.add_subparsers(dest="benchmark", required=True)
    for name, benchmark in BENCHMARKS.items():
        own = choices.add_parser(name)
        own.add_argument("--json", action="store_true", help="print one JSON object, not a table")
        benchmark.add_arguments(own)
    options = parser.parse_args()

    # Unwind as on Ctrl+C, so that the servers are stopped.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    print(BENCHMARKS[options.benchmark].run(options))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"benchmarks: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

"""`python -m benchmarks scale`."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale import databases, sites
from benchmarks.scale.calls import Call, Caller
from benchmarks.scale.commands import COMMANDS, start_worker, time_command
from benchmarks.scale.endpoints import ANNOTATE, ENDPOINTS
from benchmarks.scale.jobs import SERIES, Worker
from benchmarks.scale.pages import PAGES
from benchmarks.scale.sites import Figures, Site
from benchmarks.table import markdown
from mlcore.errors import UserError

SIZES, LEAST_SIZE = [500, 50_000], 500
_OWN = "own"
_Rows = Iterator[tuple[str, Figures]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="default: 500 50000")
    parser.add_argument(
        "--rows",
        metavar="PATTERN",
        type=re.compile,
        default="",
        help="only rows in whose name this regular expression is found, such as '^page' or 'job:'",
    )
    parser.add_argument(
        "--postgres",
        metavar="URL",
        nargs="?",
        const=_OWN,
        default="",
        help="not SQLite, but a PostgreSQL that it starts, or new databases on this server",
    )
    parser.add_argument(
        "--keep", metavar="FOLDER", type=Path, help="keep the filled sites here, for the next run"
    )


def run(options: Namespace) -> str:
    if min(options.sizes) < LEAST_SIZE:
        raise UserError(f"The requests need {LEAST_SIZE} documents to work on.")
    with sites.empty_site("") as site:
        if untimed := site.inside("untimed"):
            raise UserError(f"Add a row to benchmarks/scale for {', '.join(untimed)}.")
    results: dict[str, dict[int, Figures]] = defaultdict(dict)
    for size, filled in _filled_sites(options):
        for name, figures in _rows(filled, options.rows):
            print(f"{size:,}  {name}: {_time(figures)} {_memory(figures)}", file=sys.stderr)
            results[name][size] = figures
    return json.dumps(results) if options.json else table(results)


def table(results: dict[str, dict[int, Figures]]) -> str:
    sizes = list(next(iter(results.values()), ()))
    rows = [
        [name, *map(_time, own.values()), " / ".join(filter(None, map(_memory, own.values())))]
        for name, own in results.items()
    ]
    return markdown([["Row", *(f"{size:,}" for size in sizes), "Peak memory"], *rows])


def _filled_sites(options: Namespace) -> Iterator[tuple[int, Site]]:
    with ExitStack() as stack:
        home = (options.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
        home.mkdir(parents=True, exist_ok=True)
        server = options.postgres
        if server == _OWN:
            server = stack.enter_context(databases.own_server(home / "postgres"))
        kind = {"": "sqlite", _OWN: "postgres"}.get(options.postgres, "given")
        for size in options.sizes:
            site = sites.filled(home / f"scale-{kind}-{size}", size, server)
            if server and not options.keep:
                stack.callback(databases.drop, server, site.database)
            yield size, site


def _rows(filled: Site, wanted: re.Pattern[str]) -> _Rows:
    for group, calls in (("page", PAGES), ("api", ENDPOINTS)):
        if chosen := [call for call in calls if wanted.search(f"{group} {call.name}")]:
            yield from _requests(filled, group, chosen)
    for series in SERIES:
        if jobs := [work for work in series if wanted.search(work.name)]:
            with filled.copy() as site:
                site.start()
                worker = Worker(site)
                yield from ((work.name, worker.time(work)) for work in jobs)
    if lines := [line for line in COMMANDS if wanted.search(f"glossator {line}")]:
        with filled.copy() as site:
            yield from ((f"glossator {line}", time_command(site, line)) for line in lines)


def _requests(filled: Site, group: str, calls: Sequence[Call]) -> _Rows:
    with filled.copy() as site:
        site.start()
        caller = Caller(site)
        for call in calls:
            if call == ANNOTATE:
                site.inside("cancel")
                start_worker(site)
            yield f"{group} {call.name}", caller.time(call)


def _time(figures: Figures) -> str:
    """With the first call's, where that has far more to do than to warm up."""

    def shown(seconds: float) -> str:
        return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"

    seconds, first = figures["seconds"], figures.get("first", 0)
    return shown(seconds) + (f" (first {shown(first)})" if first > max(2 * seconds, 0.25) else "")


def _memory(figures: Figures) -> str:
    return f"{figures['megabytes']:,.0f} MB" if "megabytes" in figures else ""

"""`python -m benchmarks papers`. Each finished row is kept, so a stopped run goes on later."""

import json
import re
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.table import markdown
from mlcore.analysis.cache import Cache
from mlcore.errors import UserError

# The rows that the docs show.
_USUAL = (
    r"^ntnu(?!.*tuned)|^texterra-2: (.*static|path scnn)"
    r"|^texterra-3: (.*, filtered|two-step scnn, 50%)"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rows", metavar="REGEX", default=_USUAL, help="to search in 'table: row'; '' is every row"
    )
    parser.add_argument("--list", action="store_true", help="show every row, and run none")
    parser.add_argument("--again", action="store_true", help="run finished rows again")
    folder = user_cache_path("glossator") / "benchmarks" / "papers"
    parser.add_argument("--folder", type=Path, default=folder, help=f"default: {folder}")


def run(options: Namespace) -> str:
    from benchmarks.papers import ntnu, texterra  # These import torch.
    from benchmarks.papers.rows import Workbench

    rows = [*ntnu.rows(), *texterra.rows()]
    files = {row.key: options.folder / (re.sub(r"\W+", "-", row.key) + ".json") for row in rows}
    chosen = [row for row in rows if re.search(options.rows, row.key)]
    if not chosen:
        raise UserError("No row matches. --list shows them.")
    options.folder.mkdir(parents=True, exist_ok=True)
    for row in () if options.list else chosen:
        if options.again or not files[row.key].exists():
            start = time.perf_counter()
            figures = row.run(Workbench(Cache(options.folder / "cache")))
            (draft := files[row.key].with_suffix(".part")).write_text(json.dumps(figures))
            draft.replace(files[row.key])
            print(f"{row.key} took {time.perf_counter() - start:.0f} s", file=sys.stderr)

    shown = rows if options.list else chosen
    ours = {key: json.loads(path.read_text()) for key, path in files.items() if path.exists()}
    if options.json:
        return json.dumps(
            {row.key: {"ours": ours.get(row.key), "paper": row.theirs} for row in shown}
        )
    tables = []
    for table, columns in (ntnu.SHOWN | texterra.SHOWN).items():
        lines = [
            [row.name, *(_cell(ours.get(row.key), row.theirs, column) for column in columns)]
            for row in shown
            if row.table == table
        ]
        tables += [markdown([[table, *columns], *lines])] if lines else []
    return "\n\n".join(["Ours, with the paper's in brackets.", *tables])


def _cell(ours: Mapping[str, float] | None, theirs: Mapping[str, float], column: str) -> str:
    value = None if ours is None else ours.get(column, 0.0)
    own = "not run" if value is None else str(value if isinstance(value, int) else round(value, 1))
    return f"{own} ({theirs[column]})" if column in theirs else own

"""What the commands share: their common options, progress bars and reports."""

import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj

from tqdm import tqdm

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.evaluation.scoring import Scores
from mlcore.formats import FORMATS, BadFilesError, Corpus, read_corpus, write_corpus
from mlcore.formats.writing import FORMAT_BY_SUFFIX, Parts, check_destination
from mlcore.schema import Schema

_MOST_PROBLEMS_SHOWN = 50
_MOST_LOSSES_SHOWN = 20
_NEVER_WRITTEN = (".json", ".csv", ".tsv", ".txt", ".xml", ".xlsx", ".bilou", ".iob1")


def add_skip_bad(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skip-bad", action="store_true", help="leave out what has errors instead of stopping"
    )


def add_column(parser: ArgumentParser) -> None:
    parser.add_argument("--column", help="the column or field with the text, in tables and JSON")


def add_output(parser: ArgumentParser, *, with_format: bool = True) -> None:
    parser.add_argument("out", metavar="OUT", type=Path, help="a file, a folder or a .zip")
    parser.add_argument("--force", action="store_true", help="overwrite what is at OUT")
    if with_format:
        parser.add_argument(
            "--format", choices=FORMATS, type=str.lower, help="default: OUT's extension, or brat"
        )
        parser.add_argument(
            "--column-per-type",
            action="store_true",
            help="for iob and bioes: a column of tags for each type, so that nested spans survive",
        )
        parser.add_argument(
            "--split", default="", metavar="80/10/10", help="percentages of train, dev and test"
        )
        parser.add_argument("--seed", type=int, default=0, help="for the split (default: 0)")
        parser.add_argument(
            "--losses", metavar="FILE", type=Path, help="list all that the format cannot hold here"
        )


@contextmanager
def progress_bar(stage: str) -> Iterator[Callable[..., None]]:
    """Gives a function that takes the fraction done and, where it changes, the stage."""
    layout = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
    interval = 0.1 if sys.stderr.isatty() else 5
    with tqdm(
        desc=stage,
        total=1,
        bar_format=layout,
        leave=False,
        delay=1,
        mininterval=interval,
        miniters=0,
    ) as bar:

        def show(fraction: float, stage: str = stage) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(fraction - bar.n)

        yield show


def read(
    paths: Sequence[Path],
    *,
    skip_bad: bool = False,
    texts_only: bool = False,
    column: str | None = None,
) -> Corpus:
    try:
        with progress_bar("Reading") as progress:
            corpus = read_corpus(
                paths, skip_bad=skip_bad, texts_only=texts_only, column=column, progress=progress
            )
    except BadFilesError as error:
        *others, last = error.problems
        warn(others)
        raise UserError(str(last)) from error
    warn(corpus.remarks())
    return corpus


def write(
    documents: Iterable[Document] | Parts,
    total: int,
    schema: Schema,
    out: Path,
    format_name: str | None,
    force: bool,
    *,
    column_per_type: bool = False,
    losses: Path | None = None,
) -> None:
    """What the format could not hold is listed in the file `losses`, or else in part on screen."""
    format_name = format_name or _format_of(out)
    first: list[str] = []
    if losses:
        if losses.is_dir() or losses.resolve() == out.resolve():
            raise UserError(f"--losses needs a file of its own, not {losses}.")
        check_destination(losses, force)
    with progress_bar("Writing") as progress, tempfile.TemporaryFile() as draft:

        def listing(line: str) -> None:
            if losses:
                draft.write(f"{line}\n".encode())
            elif len(first) < _MOST_LOSSES_SHOWN:
                first.append(line)

        report = write_corpus(
            documents,
            schema,
            out,
            format_name,
            force=force,
            column_per_type=column_per_type,
            listing=listing,
            progress=lambda n: progress(min(1, n / total)),
        )
        if losses:
            losses.parent.mkdir(parents=True, exist_ok=True)
            draft.seek(0)
            with losses.open("wb") as file:
                copyfileobj(draft, file)
    if first and (more := report.losses.counts.total() - len(first)):
        first.append(f"...and {more:,} more. --losses FILE lists them all.")
    warn(first)
    warn(report.remarks())
    print(f"Wrote {report.summary()} to {out}.")


def _format_of(out: Path) -> str:
    if (suffix := out.suffix.lower()) in _NEVER_WRITTEN and not out.is_dir():
        raise UserError(f"No format is written as {suffix}. Give --format: {', '.join(FORMATS)}.")
    return FORMAT_BY_SUFFIX.get(suffix, "brat")


def warn(remarks: Sequence[object]) -> None:
    if len(remarks) > _MOST_PROBLEMS_SHOWN:
        remarks = [
            *remarks[:_MOST_PROBLEMS_SHOWN],
            f"...and {len(remarks) - _MOST_PROBLEMS_SHOWN:,} more.",
        ]
    for remark in remarks:
        print(remark, file=sys.stderr)


def print_scores(scores: Scores) -> None:
    rows = [
        *scores.span_types.items(),
        ("All spans", scores.spans),
        *scores.relation_types.items(),
        ("All relations", scores.relations),
        ("Overall", scores.overall),
    ]
    width = max(len(name) for name, _ in rows)
    print(f"{'':{width}}  Precision  Recall     F1    Gold")
    for name, counts in rows:
        precision, recall, f1 = (100 * n for n in (counts.precision, counts.recall, counts.f1))
        print(f"{name:{width}}  {precision:9.1f}  {recall:6.1f}  {f1:5.1f}  {counts.support:6}")

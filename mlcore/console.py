"""What the commands share: their common options, progress bars and reports."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import FORMATS, BadFilesError, Corpus, iob, jsonl, read_corpus, write_corpus
from mlcore.schema import Schema
from mlcore.scoring import Scores
from mlcore.wording import counted

_MOST_PROBLEMS_SHOWN = 50
_FORMAT_BY_SUFFIX = dict.fromkeys(iob.SUFFIXES, "iob") | dict.fromkeys(jsonl.SUFFIXES, "jsonl")


def add_skip_bad(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skip-bad", action="store_true", help="leave out files with errors instead of stopping"
    )


def add_output(parser: ArgumentParser, *, with_format: bool = True) -> None:
    parser.add_argument("out", metavar="OUT", type=Path, help="a file, a folder or a .zip")
    parser.add_argument("--force", action="store_true", help="overwrite what is at OUT")
    if with_format:
        parser.add_argument(
            "--format", choices=FORMATS, type=str.lower, help="default: OUT's extension, or brat"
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


def read(paths: Sequence[Path], *, skip_bad: bool = False, texts_only: bool = False) -> Corpus:
    try:
        with progress_bar("Reading") as progress:
            corpus = read_corpus(paths, skip_bad=skip_bad, texts_only=texts_only, progress=progress)
    except BadFilesError as error:
        *others, last = error.problems
        warn(others)
        raise UserError(str(last)) from error
    warn(corpus.remarks())
    return corpus


def write(
    documents: Iterable[Document],
    total: int,
    schema: Schema,
    out: Path,
    format_name: str | None,
    force: bool,
) -> None:
    format_name = format_name or _FORMAT_BY_SUFFIX.get(out.suffix.lower(), "brat")
    with progress_bar("Writing") as progress:
        report = write_corpus(
            documents,
            schema,
            out,
            format_name,
            force=force,
            progress=lambda n: progress(min(1, n / total)),
        )
    warn(report.remarks())
    print(f"Wrote {counted(report.documents, 'document')} to {out}.")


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

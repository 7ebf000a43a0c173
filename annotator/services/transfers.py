"""Imports and exports from the browser: their stored files, and the jobs that a worker runs."""

import tempfile
import threading
import uuid
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from annotator.models import Job
from annotator.services import exporting, importing, jobs, previewing
from annotator.services.access import Member
from mlcore.formats import Corpus, write_corpus
from mlcore.formats.reading import accepted, read_files
from mlcore.formats.sources import files_in_zip, safe_name

MOST_SHOWN = 200

Progress = Callable[[float, str], None]
Result = dict[str, Any]

# An import mostly follows its preview on the same worker, and need not read the files again.
_previewed: dict[str, Corpus] = {}
_PREVIEW_KEPT_SECONDS = 300


def request_preview(
    member: Member, files: Sequence[tuple[str, "File[bytes]"]], label: str = ""
) -> Job:
    """`files` have their relative paths. Loose ones are stored as one zip."""
    zips = [(name, file) for name, file in files if name.lower().endswith(".zip")]
    loose = [(name, file) for name, file in files if not name.lower().endswith(".zip")]
    uploads = {_store("uploads", file): safe_name(name) for name, file in zips}
    if loose:
        with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as bundle:
            with zipfile.ZipFile(bundle, "w") as archive:
                for name, file in loose:
                    with archive.open(safe_name(name)[-1000:], "w") as entry:
                        copyfileobj(file, entry)
            names = safe_name(loose[0][0]) if len(loose) == 1 else f"{len(loose):,} files"
            uploads[_store("uploads", File(bundle))] = label or names
    parameters = {"uploads": uploads, "column": None}
    return jobs.enqueue(member.project, Job.Kind.PREVIEW, parameters, member.user)


def request_column(member: Member, preview: Job, column: str) -> Job:
    parameters = preview.parameters | {"column": column}
    return jobs.enqueue(member.project, Job.Kind.PREVIEW, parameters, member.user)


def request_import(member: Member, preview: Job, options: dict[str, Any]) -> Job:
    """A second press of the button, while the first is at work, adds nothing."""
    parameters = preview.parameters | options
    key = f"import-{preview.pk}-{options['gold']}-{options['member']}"
    return jobs.enqueue(member.project, Job.Kind.IMPORT, parameters, member.user, key)


def run_preview(job: Job, progress: Progress) -> Result:
    _previewed.clear()
    corpus = _previewed[_reading(job)] = _read_uploads(job, progress, 0.9)
    forgetting = threading.Timer(_PREVIEW_KEPT_SECONDS, _previewed.pop, [_reading(job), None])
    forgetting.daemon = True
    forgetting.start()
    found, problems = previewing.preview(job.project, corpus)
    with _listing() as listing:
        for problem in problems:
            listing.add(f"Error in {problem}" if problem.error else str(problem))
        shown = [asdict(problem) for problem in problems[:MOST_SHOWN]]
        return asdict(found) | listing.stored() | {"problems": shown}


def run_import(job: Job, progress: Progress) -> Result:
    options = job.parameters
    kept = _previewed.pop(_reading(job), None)
    _previewed.clear()
    corpus = accepted(kept or _read_uploads(job, progress, 0.5), skip_bad=options["skip_bad"])
    total = len(corpus.documents)

    def on_batch(saved: int) -> None:
        progress(0.5 + 0.5 * saved / max(total, 1), f"Saved {saved:,} of {total:,} documents.")
        # Inside the batch's transaction, this keeps a cancelled job from writing.
        jobs.report(job)

    report = importing.import_corpus(
        job.project,
        corpus,
        gold=options["gold"],
        partial=options["partial"],
        member=options["member"] and User.objects.get(pk=options["member"]),
        replace=options["replace"],
        author=job.created_by,
        on_batch=on_batch,
    )
    with _listing() as listing:
        for remark in (*corpus.remarks(), *report.remarks):
            listing.add(remark)
        return {"summary": report.summary(), "remarks": listing.first, **listing.stored()}


def _reading(job: Job) -> str:
    """All that decides what is read, since a stored upload never changes."""
    return repr((job.parameters["uploads"], job.parameters["column"]))


def _read_uploads(job: Job, progress: Progress, share: float) -> Corpus:
    with ExitStack() as stack:
        groups = [
            files_in_zip(stack.enter_context(default_storage.open(name)), label, stack)
            for name, label in job.parameters["uploads"].items()
        ]
        return read_files(
            groups,
            column=job.parameters["column"],
            progress=lambda done: progress(share * done, "Reading the files"),
        )


def request_export(
    member: Member, selection: exporting.Selection, format_name: str, column_per_type: bool
) -> Job:
    exporting.checked_plan(member.project, selection)
    parameters = {
        "format": format_name,
        "column_per_type": column_per_type,
        "selection": asdict(selection),
    }
    return jobs.enqueue(member.project, Job.Kind.EXPORT, parameters, member.user)


def run_export(job: Job, progress: Progress) -> Result:
    project, format_name = job.project, job.parameters["format"]
    selection = exporting.Selection(**job.parameters.get("selection", {}))
    plan = exporting.checked_plan(project, selection)
    who = User.objects.get(pk=selection.member).username if selection.member else ""
    stem = slugify(f"{project.name[:50]} {who[:30]}", allow_unicode=True) or "export"
    zipped = format_name in ("brat", "spacy") or selection.split
    name = f"{stem}-{format_name}.zip" if zipped else f"{stem}.{format_name}"
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch, _listing() as listing:
        report = write_corpus(
            exporting.parts(project, selection, plan),
            project.schema,
            path := Path(scratch, "export" + Path(name).suffix),
            format_name,
            column_per_type=job.parameters.get("column_per_type", False),
            listing=listing.add,
            progress=lambda written: progress(written / plan.total, "Writing the files"),
        )
        with path.open("rb") as written:
            stored = _store("exports", File(written))
        seed = f", split with the seed {selection.seed}" if selection.split else ""
        return {
            "file": stored,
            "name": name,
            "summary": f"{f'The work of {who}' if who else 'Gold'}: {report.summary()}{seed}.",
            "remarks": [*plan.remarks(), *report.remarks()],
            "losses": listing.first,
            **listing.stored(),
        }


def files_of(job: Job) -> set[str]:
    results = filter(None, map(job.result.get, ("file", "listing")))
    return {*job.parameters.get("uploads", {}), *results}


def _store(folder: str, file: "File[bytes]") -> str:
    return default_storage.save(f"{folder}/{uuid.uuid4().hex}", file)


class _Listing:
    """Lines of any number: the first for the page, and all of them in a file to download."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.count = file, 0
        self.first: list[str] = []

    def add(self, line: str) -> None:
        self.file.write(f"{line}\n".encode(errors="replace"))
        self.count += 1
        if self.count <= MOST_SHOWN:
            self.first.append(line)

    def stored(self) -> Result:
        name = _store("exports", File(self.file)) if self.count else None
        return {"listing": name, "listed": self.count, "unshown": self.count - len(self.first)}


@contextmanager
def _listing() -> Iterator[_Listing]:
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as file:
        yield _Listing(file)

"""Imports and exports from the browser, which a worker carries out."""

import tempfile
import uuid
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from shutil import copyfileobj
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from annotator.models import Job, Project
from annotator.services import gold, jobs
from annotator.services.access import Member
from mlcore.errors import UserError
from mlcore.formats import Corpus, write_corpus
from mlcore.formats.reading import Progress, read_files
from mlcore.formats.sources import files_in_zip, safe_name
from mlcore.wording import counted

_EXPORT_SUFFIXES = {"brat": "-brat.zip", "iob": ".iob", "jsonl": ".jsonl"}


def request_import(
    member: Member, files: Sequence[tuple[str, "File[bytes]"]], options: dict[str, bool]
) -> Job:
    """`files` have their relative paths. Loose ones are stored as one zip."""
    zips = [(name, file) for name, file in files if name.lower().endswith(".zip")]
    loose = [(name, file) for name, file in files if not name.lower().endswith(".zip")]
    uploads = {_store_upload(file): safe_name(name) for name, file in zips}
    if loose:
        with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as bundle:
            with zipfile.ZipFile(bundle, "w") as archive:
                for name, file in loose:
                    with archive.open(safe_name(name)[-1000:], "w") as entry:
                        copyfileobj(file, entry)
            label = safe_name(loose[0][0]) if len(loose) == 1 else f"{len(loose):,} files"
            uploads[_store_upload(File(bundle))] = label
    return jobs.enqueue(
        member.project, Job.Kind.IMPORT, {"uploads": uploads, **options}, member.user
    )


def _store_upload(file: "File[bytes]") -> str:
    return default_storage.save(f"uploads/{uuid.uuid4().hex}.zip", file)


def read_uploads(job: Job, progress: Progress) -> Corpus:
    with ExitStack() as stack:
        groups = [
            files_in_zip(stack.enter_context(default_storage.open(name)), label, stack)
            for name, label in job.parameters["uploads"].items()
        ]
        return read_files(groups, skip_bad=job.parameters["skip_bad"], progress=progress)


def exportable(project: Project) -> int:
    if total := gold.gold_sets(project).count():
        return total
    raise UserError(f"{project} has no gold to export. Finish a document, or import some as gold.")


def request_export(member: Member, format_name: str) -> Job:
    exportable(member.project)
    return jobs.enqueue(member.project, Job.Kind.EXPORT, {"format": format_name}, member.user)


def write_export(job: Job, progress: Progress) -> dict[str, Any]:
    project, format_name = job.project, job.parameters["format"]
    total = exportable(project)
    stem = slugify(project.name, allow_unicode=True)[:50] or "gold"
    name = stem + _EXPORT_SUFFIXES[format_name]
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        path = Path(scratch, name)
        report = write_corpus(
            gold.gold_documents(project),
            project.schema,
            path,
            format_name,
            progress=lambda n: progress(n / total),
        )
        with path.open("rb") as written:
            stored = default_storage.save(f"exports/{uuid.uuid4().hex}", File(written))
    summary = f"{counted(report.documents, 'gold document')}."
    return {"file": stored, "name": name, "summary": summary, "remarks": report.remarks()}

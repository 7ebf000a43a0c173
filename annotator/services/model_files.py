"""Taking a version out of a project as a zip, and loading such a zip into another."""

import shutil
import tempfile
import uuid
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from msgspec.structs import replace

from annotator.models import Job, ModelVersion, Project
from annotator.services import importing, jobs, schemas, training
from annotator.services.access import Member
from mlcore.background import run_in_child
from mlcore.errors import UserError
from mlcore.formats import Corpus
from mlcore.formats.sources import safe_name
from mlcore.recipes.presets import DEFAULT_PRESET
from mlcore.recipes.systems import Advanced
from mlcore.saved.packing import write_zip
from mlcore.schema import Schema


def zipped(version: ModelVersion) -> IO[bytes]:
    """A temporary file, which the caller closes."""
    out = tempfile.TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115
    write_zip(training.folder_of(version), out)
    out.seek(0)
    return out


def request_loading(member: Member, upload: "File[bytes]", add_types: bool) -> Job:
    stored = default_storage.save(f"uploads/{uuid.uuid4().hex}", upload)
    parameters = {"uploads": {stored: safe_name(upload.name or "")}, "add_types": add_types}
    return jobs.enqueue(member.project, Job.Kind.LOAD, parameters, member.user)


def load(job: Job, progress: jobs.Progress) -> tuple[ModelVersion, Schema]:
    """The version, stored but not registered, and the types that it suggests."""
    project = job.project
    ((stored, label),) = job.parameters["uploads"].items()
    version = ModelVersion(project=project, uploaded=True)
    with (
        tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch,
        tempfile.NamedTemporaryFile(dir=settings.SCRATCH_DIR) as archive,
    ):
        with default_storage.open(stored) as upload:
            shutil.copyfileobj(upload, archive)
        archive.flush()
        arguments = {
            "archive": Path(archive.name),
            "label": label,
            "folder": Path(scratch),
            "site": training.options_for(project, DEFAULT_PRESET, Advanced(), terms={}),
        }
        schema: Schema = run_in_child(
            "The check", "mlcore.saved.vetting:admit", arguments, progress
        )
        names = [span_type.name for span_type in schema.spans]
        if not (job.parameters["add_types"] or any(map(project.schema.span_type, names))):
            raise UserError(
                f"The project has none of the model's span types: {', '.join(names[:20])}. "
                "Load it again, and let it add them."
            )
        training.store(version, Path(scratch))
    return version, schema


def add_types(project: Project, schema: Schema) -> list[str]:
    """As an import would. Gives the names of those that are new."""
    spans, relations = (
        tuple({one.name: one for one in types}.values())
        for types in (schema.spans, schema.relations)
    )
    offered = Corpus([], replace(Schema(), spans=spans, relations=relations))
    before = project.locked().schema
    schemas.change(project, lambda now: importing.grown(now, offered))
    return importing.new_names(before, project.schema)

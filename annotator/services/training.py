"""Training on a project's gold, and keeping the versions that come of it."""

import tempfile
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from annotator.models import Document, Job, ModelVersion, Project
from annotator.services import gold, jobs, queue
from annotator.services.access import Member
from annotator.services.terms import replace_keeping_types, typed_terms
from mlcore.background import train_in_child
from mlcore.cache import Cache
from mlcore.errors import UserError
from mlcore.options import Options
from mlcore.presets import DEFAULT_PRESET, DEFAULT_SPACY_MODEL, MIN_DOCUMENTS
from mlcore.systems import Advanced, recipe_for

# Word vectors gain little from more, and the texts are all held in memory.
_MOST_RAW_CHARACTERS = 20_000_000
_USUAL = Advanced()


class BusyError(UserError):
    pass


def shortage(project: Project) -> str:
    """How much gold is still needed, or nothing when there is enough."""
    count = project.documents.filter(status=Document.Status.GOLD)[:MIN_DOCUMENTS].count()
    if count == MIN_DOCUMENTS:
        return ""
    return f"Training needs {MIN_DOCUMENTS} gold documents: finish {MIN_DOCUMENTS - count} more."


def is_training(project: Project) -> bool:
    return Job.objects.filter(key=_job_key(project), state__in=Job.OPEN_STATES).exists()


def usual_choices(project: Project) -> tuple[str, Advanced]:
    """The live version's, so that retraining does again what was done before."""
    if project.active_model is None:
        return DEFAULT_PRESET, Advanced()
    manifest = project.active_model.manifest
    return manifest.preset, manifest.advanced


def terms_of(project: Project) -> list[str]:
    return list(typed_terms(project))


def keep_inputs(project: Project, encoder: str | None, terms: Sequence[str] | None) -> None:
    """These serve later trainings too. None leaves one as it is."""
    if encoder is not None:
        project.encoder = encoder
        project.save(update_fields=["encoder"])
    if terms is not None:
        replace_keeping_types(project, terms)


@transaction.atomic
def request_training(
    member: Member,
    preset: str = DEFAULT_PRESET,
    advanced: Advanced = _USUAL,
    encoder: str | None = None,
    terms: Sequence[str] | None = None,
) -> Job:
    project = member.project
    recipe_for(preset, advanced)
    _require_gold(project)
    if is_training(project.locked()):
        raise BusyError("A training is already under way. Wait for it, or cancel it.")
    keep_inputs(project, encoder, terms)
    parameters = {"preset": preset, "advanced": advanced.chosen()}
    return jobs.enqueue(project, Job.Kind.TRAIN, parameters, member.user, _job_key(project))


def fit(
    project: Project,
    preset: str,
    advanced: Advanced,
    progress: Callable[[float, str], None],
    encoder: str | None = None,
    terms: Sequence[str] | None = None,
) -> ModelVersion:
    """Train and store a model's files. Nothing uses them until the version is registered."""
    recipe = recipe_for(preset, advanced)
    _require_gold(project)
    options = Options(
        preset=preset,
        spacy_model=settings.SPACY_MODEL or DEFAULT_SPACY_MODEL,
        advanced=advanced,
        encoder=(project.encoder if encoder is None else encoder) or settings.ENCODER,
        terms=tuple(terms_of(project) if terms is None else terms),
        wordnet=Path(settings.WORDNET).expanduser().resolve() if settings.WORDNET else None,
        word_vectors=Path(settings.WORD_VECTORS).expanduser() if settings.WORD_VECTORS else None,
        device=settings.DEVICE,
    )
    documents = list(gold.gold_documents(project))
    raw_texts = [] if recipe.encoder else _raw_texts(project)
    stored = f"models/{project.pk}/{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        folder = Path(scratch, "model")
        manifest = train_in_child(
            documents, project.schema, folder, options, cache(), raw_texts, progress
        )
        for path in folder.iterdir():
            with path.open("rb") as file:
                default_storage.save(f"{stored}/{path.name}", File(file))
    return ModelVersion(
        project=project, folder=stored, manifest_json=msgspec.json.encode(manifest).decode()
    )


@transaction.atomic
def register(version: ModelVersion) -> None:
    latest = version.project.locked().versions.aggregate(number=Max("number"))["number"]
    version.number = (latest or 0) + 1
    version.save()
    activate(version)


def activate(version: ModelVersion) -> None:
    version.project.active_model = version
    version.project.save(update_fields=["active_model"])
    queue.request_ranking(version.project)


def folder_of(version: ModelVersion) -> Path:
    return Path(default_storage.path(version.folder))


def cache() -> Cache:
    return Cache(settings.DATA_DIR / "glossator-cache", settings.CACHE_MEGABYTES)


def _require_gold(project: Project) -> None:
    if message := shortage(project):
        raise UserError(message)


def _job_key(project: Project) -> str:
    return f"train-{project.pk}"


def _raw_texts(project: Project) -> list[str]:
    texts, room = [], _MOST_RAW_CHARACTERS
    unfinished = project.documents.exclude(status=Document.Status.GOLD).order_by("pk")
    for text in unfinished.values_list("text", flat=True).iterator(200):
        if (room := room - len(text)) < 0:
            break
        texts.append(text)
    return texts

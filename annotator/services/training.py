"""Training on a project's gold, and keeping the versions that come of it."""

import tempfile
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from annotator.models import Document, Job, ModelVersion, Project
from annotator.services import gating, gold, jobs, queue, stored_models, unchanged
from annotator.services.access import Member
from annotator.services.terms import replace_keeping_types, typed_terms
from mlcore import documents as plain
from mlcore.analysis.cache import Cache
from mlcore.background import run_in_child
from mlcore.errors import UserError
from mlcore.networks.losses import Curve
from mlcore.recipes.options import Options
from mlcore.recipes.presets import DEFAULT_PRESET, DEFAULT_SPACY_MODEL, MIN_DOCUMENTS
from mlcore.recipes.systems import Advanced, recipe_for
from mlcore.saved.manifest import read_manifest

# Word vectors gain little from more, and the texts are all held in memory.
_MOST_RAW_CHARACTERS = 20_000_000
_USUAL = Advanced()


class BusyError(UserError):
    pass


def shortage(project: Project) -> str:
    """How much gold is still needed, or nothing when there is enough."""
    count = gold.count(project, up_to=MIN_DOCUMENTS)
    if count >= MIN_DOCUMENTS:
        return ""
    return f"Training needs {MIN_DOCUMENTS} gold documents: finish {MIN_DOCUMENTS - count} more."


def is_training(project: Project) -> bool:
    return jobs.is_open(_job_key(project))


def usual_choices(project: Project) -> tuple[str, Advanced]:
    """The live version's, so that retraining does again what was done before."""
    if project.active_model is None:
        return DEFAULT_PRESET, Advanced()
    manifest = project.active_model.manifest
    return manifest.preset, manifest.advanced


def terms_of(project: Project) -> list[str]:
    return list(typed_terms(project))


def keep_inputs(project: Project, encoder: str | None, terms: Mapping[str, str] | None) -> None:
    """These serve later trainings too. None leaves one as it is."""
    if encoder is not None:
        project.encoder = encoder
        project.save(update_fields=["encoder"])
    if terms is not None:
        replace_keeping_types(project, terms)


def options_for(
    project: Project,
    preset: str,
    advanced: Advanced,
    encoder: str | None = None,
    terms: Mapping[str, str] | None = None,
) -> Options:
    """The choices, with the project's own encoder and terms for None, and the site's settings."""
    return Options(
        preset=preset,
        spacy_model=settings.SPACY_MODEL or DEFAULT_SPACY_MODEL,
        advanced=advanced,
        encoder=(project.encoder if encoder is None else encoder) or settings.ENCODER,
        terms=tuple(terms_of(project) if terms is None else terms),
        wordnet=Path(settings.WORDNET).expanduser().resolve() if settings.WORDNET else None,
        word_vectors=Path(settings.WORD_VECTORS).expanduser() if settings.WORD_VECTORS else None,
        device=settings.DEVICE,
    )


def request_training(
    member: Member,
    preset: str = DEFAULT_PRESET,
    advanced: Advanced = _USUAL,
    encoder: str | None = None,
    terms: Mapping[str, str] | None = None,
    force: bool = False,
) -> Job:
    """`force` trains even on unchanged data."""
    project = member.project
    recipe_for(preset, advanced)
    require_gold(project)
    if not force:
        unchanged.refuse(project, options_for(project, preset, advanced, encoder, terms))
    with transaction.atomic():
        if is_training(project.locked()):
            raise BusyError("A training is already under way. Wait for it, or cancel it.")
        keep_inputs(project, encoder, terms)
        return _enqueue(project, preset, advanced, member.user, force)


def documents_until_retraining(project: Project) -> int:
    """How much more gold makes the project retrain by itself, if it is set to."""
    due = max(project.gold_when_trained + project.retrain_every, MIN_DOCUMENTS)
    return max(due - gold.count(project), 0)


def retrain_if_due(project: Project) -> None:
    """Each attempt starts the count again, so one that fails or is cancelled is not repeated."""
    if project.retrain_every:
        with transaction.atomic():
            now = project.locked()
            if now.retrain_every and not (is_training(now) or documents_until_retraining(now)):
                _enqueue(now, *usual_choices(now))


def set_loop(
    project: Project, retrain_every: int, blind_held_out: bool, order_by_learning: bool
) -> None:
    project.retrain_every, project.blind_held_out = retrain_every, blind_held_out
    project.order_by_learning = order_by_learning
    project.save(update_fields=["retrain_every", "blind_held_out", "order_by_learning"])
    queue.request_ranking(project)
    retrain_if_due(project)


def fit(
    project: Project,
    preset: str,
    advanced: Advanced,
    progress: Callable[[float, str], None],
    encoder: str | None = None,
    terms: Mapping[str, str] | None = None,
    curves: Callable[[list[Any]], None] = lambda curves: None,
) -> ModelVersion:
    """Train and store a model's files. Nothing uses them until the version is registered."""
    options = options_for(project, preset, advanced, encoder, terms)
    # Before the gold is read, so that a change meanwhile counts as new.
    version = ModelVersion(
        project=project, gold_stamp=gold.stamp(project), setup=unchanged.setup(project, options)
    )
    require_gold(project)
    _note_attempt(project)

    def keep_curves(so_far: list[Curve]) -> None:
        version.curves = msgspec.to_builtins(so_far)
        curves(version.curves)

    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        arguments = materials(project, options, gold.gold_documents(project))
        arguments["folder"] = Path(scratch)
        run_in_child(
            "Training", "mlcore.training.train:train", arguments, progress, curves=keep_curves
        )
        store(version, Path(scratch))
    return version


def materials(
    project: Project, options: Options, documents: Iterable[plain.Document]
) -> dict[str, Any]:
    """The arguments that mlcore learns from."""
    has_encoder = recipe_for(options.preset, options.advanced).encoder
    return {
        "gold": list(documents),
        "schema": project.schema,
        "options": options,
        "cache": cache(),
        "raw_texts": [] if has_encoder else _raw_texts(project),
    }


def store(version: ModelVersion, folder: Path) -> None:
    version.manifest_json = msgspec.json.encode(read_manifest(folder)).decode()
    version.folder = f"models/{version.project_id}/{uuid.uuid4().hex}"
    for path in folder.iterdir():
        with path.open("rb") as file:
            default_storage.save(f"{version.folder}/{path.name}", File(file))


def register(version: ModelVersion, verdict: gating.Verdict | None = None) -> None:
    """Number the version, and make it live unless the gate holds it back.

    Judging can take seconds, so a caller in a transaction should have the `verdict` ready.
    """
    verdict = verdict or gating.judge(version)
    with transaction.atomic():
        project = version.project.locked()
        if verdict.against != project.active_model_id:
            verdict = gating.judge(version)
        version.number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version.held_back, version.verdict = not verdict.goes_live, verdict.reason
        version.save()
        if verdict.goes_live:
            activate(version)


def activate(version: ModelVersion) -> None:
    version.project.active_model = version
    version.project.save(update_fields=["active_model"])
    queue.request_ranking(version.project)


def folder_of(version: ModelVersion) -> Path:
    return stored_models.local_folder(version.folder)


def cache() -> Cache:
    return Cache(settings.DATA_DIR / "glossator-cache", settings.CACHE_MEGABYTES)


def require_gold(project: Project) -> None:
    if message := shortage(project):
        raise UserError(message)


def _enqueue(
    project: Project, preset: str, advanced: Advanced, user: User | None = None, force: bool = False
) -> Job:
    _note_attempt(project)
    parameters = {"preset": preset, "advanced": advanced.chosen(), "force": force}
    return jobs.enqueue(project, Job.Kind.TRAIN, parameters, user, _job_key(project))


def _note_attempt(project: Project) -> None:
    project.gold_when_trained = gold.count(project)
    project.save(update_fields=["gold_when_trained"])


def _job_key(project: Project) -> str:
    return f"train-{project.pk}"


def _raw_texts(project: Project) -> list[str]:
    texts, room = [], _MOST_RAW_CHARACTERS
    unfinished = project.documents.exclude(status=Document.Status.GOLD).filter(reopened=False)
    unfinished = unfinished.order_by("pk")
    for text in unfinished.values_list("text", flat=True).iterator(200):
        if (room := room - len(text)) < 0:
            break
        texts.append(text)
    return texts

"""Training, the learning loop, and putting the live model to work."""

from typing import Annotated

import msgspec
from msgspec import UNSET, UnsetType

from annotator.api.endpoints import endpoint
from annotator.api.faults import Error
from annotator.api.jobs import JobState, state_of
from annotator.api.protocol import Input, Short, Text, valid
from annotator.forms.training import LoopForm
from annotator.models import Job, Project, Role
from annotator.services import preannotating, raw_texts, training
from annotator.services.access import Member
from mlcore.annotations import Item
from mlcore.formats.terms import clean_terms
from mlcore.recipes.presets import DEFAULT_PRESET
from mlcore.recipes.systems import Advanced
from mlcore.saved.manifest import Manifest


class TrainingOrder(Input):
    """`encoder` and `terms` replace the project's own. `force` trains even on unchanged gold."""

    preset: str = DEFAULT_PRESET
    advanced: Advanced = Advanced()
    encoder: Short | None = None
    terms: list[str] | None = None
    force: bool = False


class LoopSettings(Input):
    """It retrains by itself after `retrain_every` new gold documents; with 0, never.

    `blind_held_out` shows no suggestions on held-out documents. `order_by_learning` hands out
    first what the model would learn most from.
    """

    retrain_every: int | UnsetType = UNSET
    blind_held_out: bool | UnsetType = UNSET
    order_by_learning: bool | UnsetType = UNSET


class Texts(Input):
    texts: Annotated[list[Text], msgspec.Meta(min_length=1)]


class Live(msgspec.Struct):
    version: int
    manifest: Manifest


class TrainingState(msgspec.Struct):
    job: JobState | None
    live: Live | None


class Findings(msgspec.Struct):
    """The `items` that the model's `version` finds in each text, in the order of the texts."""

    version: int
    items: list[list[Item]]


@endpoint(Role.ADMIN)
def fetch(member: Member) -> TrainingState:
    """The latest training, and the live version."""
    project = member.project
    return _state(project, project.jobs.filter(kind=Job.Kind.TRAIN).order_by("pk").last())


@endpoint(Role.ADMIN, 202, conflict=Error)
def train(member: Member, body: TrainingOrder) -> TrainingState:
    """Train a version on the gold.

    It is 409 `busy` during another training, and 409 `unchanged` if a version has the same gold
    and choices.
    """
    terms = None if body.terms is None else dict.fromkeys(clean_terms(body.terms), "")
    job = training.request_training(
        member, body.preset, body.advanced, body.encoder, terms, body.force
    )
    return _state(member.project, job)


@endpoint(Role.ADMIN)
def loop(member: Member) -> LoopSettings:
    """The settings of the learning loop."""
    return _loop(member.project)


@endpoint(Role.ADMIN)
def change_loop(member: Member, body: LoopSettings) -> LoopSettings:
    """Change the settings of the learning loop."""
    form = valid(LoopForm(_loop(member.project).given() | body.given()))
    training.set_loop(member.project, **form.cleaned_data)
    return _loop(member.project)


@endpoint(Role.ADMIN, 202)
def preannotate(member: Member) -> JobState:
    """Make the live model's suggestions for every document that is not gold."""
    return state_of(preannotating.request(member))


@endpoint(Role.REVIEWER)
def annotate(member: Member, body: Texts) -> Findings:
    """Annotate raw texts with the live model, and keep nothing.

    One request may hold 50 texts, and 20,000 characters in all. It is 503 `unavailable` when no
    worker answers within 50 seconds, or two other such requests are waiting.
    """
    version, items = raw_texts.annotate(member, body.texts)
    return Findings(version.number, items)


def _state(project: Project, job: Job | None) -> TrainingState:
    live = project.active_model
    return TrainingState(
        state_of(job) if job else None, Live(live.number, live.manifest) if live else None
    )


def _loop(project: Project) -> LoopSettings:
    return LoopSettings(**{name: getattr(project, name) for name in LoopForm.base_fields})

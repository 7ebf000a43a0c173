"""The Models page: its versions, its jobs and its forms."""

from datetime import timedelta
from typing import Any

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from annotator.forms.training import AdvancedForm, LoadForm, LoopForm, TrainingForm
from annotator.models import Job, ModelVersion, Project, Role
from annotator.services import access, gold, jobs, model_files, preannotating, training, unchanged
from annotator.services.access import Member
from annotator.views.pages import Request, project_page
from mlcore.errors import UserError
from mlcore.recipes.systems import Advanced

_PAGE_SIZE = 10
_NEWS_FOR = timedelta(minutes=30)
_KINDS = (Job.Kind.TRAIN, Job.Kind.PREANNOTATE, Job.Kind.LOAD)


def models_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    if request.method != "POST":
        return _page(request, member)
    form, advanced = TrainingForm(request.POST), AdvancedForm(request.POST)
    same = ""
    if form.is_valid() and advanced.is_valid():
        try:
            training.request_training(
                member,
                advanced=advanced.chosen(),
                force="force" in request.POST,
                **form.cleaned_data,
            )
            return redirect("models", project_id)
        except unchanged.UnchangedError as error:
            same = str(error)
        except UserError as error:
            form.add_error(None, str(error))
    return _page(request, member, form=form, advanced=advanced, same=same)


@require_GET
def progress(request: Request, project_id: int) -> HttpResponse:
    """The parts that have changed, none of which holds anything that someone types or opens."""
    member = access.member_of(request.user, project_id, Role.ADMIN)
    context = _activity(member.project)
    if context["state"] != request.GET.get("state"):
        context |= _versions(member.project, request.GET.get("page")) | {"changed": True}
    return project_page(request, member, "training/news.html", oob=True, **context)


@require_POST
def activate(request: Request, project_id: int, number: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    training.activate(get_object_or_404(member.project.versions, number=number))
    messages.success(request, f"Suggestions now come from version {number}.")
    return redirect("models", project_id)


@require_POST
def save_loop(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    form = LoopForm(request.POST)
    if not form.is_valid():
        return _page(request, member, loop=form)
    training.set_loop(member.project, **form.cleaned_data)
    messages.success(request, "The settings are saved.")
    return redirect("models", project_id)


@require_POST
def preannotate(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    try:
        preannotating.request(member)
    except UserError as error:
        messages.error(request, str(error))
    return redirect("models", project_id)


@require_POST
def load(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    form = LoadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, member, loading=form)
    model_files.request_loading(member, **form.cleaned_data)
    return redirect("models", project_id)


def _page(request: Request, member: Member, **bound: Any) -> HttpResponse:
    project = member.project
    preset, usual = _choices(project)
    context: dict[str, Any] = {
        "form": TrainingForm(initial={"preset": preset, "encoder": project.encoder}),
        "advanced": AdvancedForm(initial=usual.chosen()),
        "loop": LoopForm(initial={name: getattr(project, name) for name in LoopForm.base_fields}),
        "loading": LoadForm(),
        **bound,
        **_activity(project),
        **_versions(project, request.GET.get("page")),
    }
    return project_page(request, member, "training/models.html", **context)


def _choices(project: Project) -> tuple[str, Advanced]:
    """Those of the training under way, or else the live version's."""
    job = project.jobs.filter(kind=Job.Kind.TRAIN, state__in=Job.OPEN_STATES).first()
    if job is None:
        return training.usual_choices(project)
    return job.parameters["preset"], msgspec.convert(job.parameters["advanced"], Advanced)


def _activity(project: Project) -> dict[str, Any]:
    """`state` changes whenever more than a job's progress has."""
    asked_for = project.jobs.exclude(preannotating.HELPERS).order_by("pk")
    latest = {kind: asked_for.filter(kind=kind).last() for kind in _KINDS}
    found = [job for job in latest.values() if job]
    newest = project.versions.order_by("number").last()
    shortage = training.shortage(project)
    state = [project.active_model_id, newest and newest.pk, len(shortage)]
    return {
        "state": "-".join(map(str, state + [f"{job.pk}{job.state}" for job in found])),
        "latest": {kind.value: job for kind, job in latest.items()},
        "shown": [
            (job, _title(job), jobs.has_worker(Job.Kind(job.kind)))
            for job in sorted(found, key=lambda job: -job.pk)
            if job.is_open or _is_news(job, newest)
        ],
        "busy": any(job.is_open for job in found),
        "newest": newest,
        "shortage": shortage,
        "gold": gold.count(project),
        "until_retraining": project.retrain_every and training.documents_until_retraining(project),
    }


def _title(job: Job) -> str:
    if job.kind == Job.Kind.TRAIN:
        return f"Training with {job.parameters['preset']}"
    if job.kind == Job.Kind.LOAD:
        return f"Loading {', '.join(job.parameters['uploads'].values())}"
    return "Pre-annotating"


def _is_news(job: Job, newest: ModelVersion | None) -> bool:
    """A failure shows until a later version comes. A training gives way to its version."""
    if job.state == Job.State.FAILED:
        return not (newest and newest.created_at > job.heard_at)
    return "version" not in job.result and job.heard_at > timezone.now() - _NEWS_FOR


def _versions(project: Project, page: str | None) -> dict[str, Any]:
    versions = project.versions.defer("curves").order_by("-number")
    live = project.active_model
    return {
        "live": live,
        "page": Paginator(versions, _PAGE_SIZE).get_page(page),
        "trained": list(versions.filter(uploaded=False)),
    }

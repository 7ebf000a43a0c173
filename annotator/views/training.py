"""The Models page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.forms.training import TrainingForm
from annotator.models import Job, Role
from annotator.services import access, projects, training
from annotator.views.jobs import recent_jobs
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError


def models_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    project = member.project
    form = TrainingForm(
        posted(request),
        initial={"preset": training.usual_preset(project), "encoder": project.encoder},
    )
    if form.is_valid():
        try:
            training.choose_encoder(project, form.cleaned_data["encoder"])
            training.request_training(member, form.cleaned_data["preset"])
        except UserError as error:
            messages.error(request, str(error))
        return redirect("models", project_id)
    return project_page(
        request,
        member,
        "training/models.html",
        versions=project.versions.order_by("-number"),
        gold=projects.status_counts(project)["gold"],
        shortage=training.shortage(project),
        form=form,
        **recent_jobs(member, Job.Kind.TRAIN, limit=1),
    )


@require_POST
def activate(request: Request, project_id: int, number: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    training.activate(get_object_or_404(member.project.versions, number=number))
    messages.success(request, f"Suggestions now come from version {number}.")
    return redirect("models", project_id)

"""The Models page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.forms.training import AdvancedForm, TrainingForm
from annotator.models import Job, Role
from annotator.services import access, projects, training
from annotator.views.jobs import recent_jobs
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError


def models_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    project = member.project
    preset, usual = training.usual_choices(project)
    form = TrainingForm(posted(request), initial={"preset": preset, "encoder": project.encoder})
    advanced = AdvancedForm(posted(request), request.FILES or None, initial=usual.chosen())
    if form.is_valid() and advanced.is_valid():
        try:
            training.request_training(
                member,
                advanced=advanced.chosen(),
                terms=advanced.cleaned_data["terms"],
                **form.cleaned_data,
            )
            return redirect("models", project_id)
        except UserError as error:
            messages.error(request, str(error))
    return project_page(
        request,
        member,
        "training/models.html",
        versions=project.versions.order_by("-number"),
        gold=projects.status_counts(project)["gold"],
        shortage=training.shortage(project),
        form=form,
        advanced=advanced,
        show_advanced=advanced.is_bound or bool(usual.chosen()),
        **recent_jobs(member, Job.Kind.TRAIN, limit=1),
    )


@require_POST
def activate(request: Request, project_id: int, number: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    training.activate(get_object_or_404(member.project.versions, number=number))
    messages.success(request, f"Suggestions now come from version {number}.")
    return redirect("models", project_id)

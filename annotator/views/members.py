"""A project's members, their roles, and invitations."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.forms.projects import NewMemberForm
from annotator.models import Role
from annotator.services import access, accounts, projects
from annotator.views.pages import Request, number_in, posted, project_page, reporting


def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    form = NewMemberForm(member.project, posted(request))
    if form.is_valid():
        with transaction.atomic():
            user = form.account()
            projects.set_role(member.project, user, Role(form.cleaned_data["role"]))
        messages.success(request, f"{user} is now a member.")
        return redirect("members", project_id)
    memberships = member.project.memberships.select_related("user").order_by("user__username")
    return project_page(
        request,
        member,
        "projects/members.html",
        form=form,
        memberships=memberships,
        roles=Role.choices,
        invitations=[
            (one, request.build_absolute_uri(accounts.path_of(one)))
            for one in accounts.open_invitations().filter(project=member.project).order_by("pk")
        ],
    )


@require_POST
def invite(request: Request, project_id: int) -> HttpResponse:
    """Or, with `withdraw`, end that invitation."""
    member = access.member_of(request.user, project_id, Role.ADMIN)
    if "withdraw" in request.POST:
        member.project.invitations.filter(pk=number_in(request.POST, "withdraw")).delete()
    elif (role := request.POST.get("role")) in Role.values:
        accounts.invite(member.project, Role(role))
    return redirect("members", project_id)


@require_POST
def change(request: Request, project_id: int, user_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    user = get_object_or_404(User, pk=user_id, memberships__project=member.project)
    choice = request.POST.get("role")
    with reporting(request):
        if "reset" in request.POST:
            link = request.build_absolute_uri(accounts.reset_path(request.user, user))
            return project_page(request, member, "projects/reset.html", person=user, link=link)
        if "remove" in request.POST:
            projects.set_role(member.project, user, None)
            messages.success(
                request,
                f"{user} has left the project. Their work stays, and "
                "any annotators’ link is withdrawn.",
            )
        elif choice in Role.values:
            projects.set_role(member.project, user, Role(choice))
            messages.success(request, f"{user} now has the {choice} role.")
    return redirect("projects") if user == request.user else redirect("members", project_id)

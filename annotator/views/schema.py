"""Viewing and editing a project's types."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotator.forms.schema import TYPE_FORMS, NameForm
from annotator.forms.terms import TermsForm
from annotator.models import Job, Project, Role
from annotator.services import access, lookups, renaming, schemas, terms
from annotator.views.jobs import unfinished_jobs
from annotator.views.pages import Request, posted, project_page, reporting
from mlcore.errors import UserError
from mlcore.schema import DrawnType
from mlcore.schema_growth import merge_schemas
from mlcore.schema_templates import TEMPLATES
from mlcore.wording import counted


def overview(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    return project_page(
        request,
        member,
        "schema/overview.html",
        schema=member.project.schema,
        templates=TEMPLATES,
        **(unfinished_jobs(member, Job.Kind.RENAME) if member.is_admin else {}),
    )


@require_POST
def add_template(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    if template := TEMPLATES.get(request.POST.get("template", "")):
        schemas.change(member.project, lambda schema: merge_schemas(schema, template.schema))
    return redirect("schema", project_id)


def edit_type(request: Request, project_id: int, section: str) -> HttpResponse:
    """With no `name` in the query, the type is a new one."""
    member = access.member_of(request.user, project_id, Role.ADMIN)
    project, name = member.project, request.GET.get("name")
    existing = _type_named(project, section, name)
    form = TYPE_FORMS[section](project.schema, existing, posted(request))
    try:
        if existing and "remove" in request.POST:
            schemas.remove_type(project, existing)
            messages.success(request, f"{name} is removed.")
            return redirect("schema", project_id)
        if form.is_valid():
            schemas.save_type(project, saved := form.edited(), is_new=not existing)
            messages.success(request, f"{saved.name} is saved.")
            if "stay" in request.POST:
                return redirect(f"{request.path}?{urlencode({'name': saved.name})}")
            return redirect("schema", project_id)
    except UserError as error:
        form.add_error(None, str(error))
    others = [
        t for t in getattr(project.schema, section) if existing and renaming.can_merge(existing, t)
    ]
    return project_page(
        request,
        member,
        "schema/type.html",
        form=form,
        existing=existing,
        section=section,
        others=others,
    )


@require_POST
def rename_type(request: Request, project_id: int, section: str) -> HttpResponse:
    """Or `merge` it into the type of that name, or `retire` it."""
    member = access.member_of(request.user, project_id, Role.ADMIN)
    existing = _type_named(member.project, section, request.GET.get("name"))
    if existing is None:
        raise Http404
    with reporting(request):
        if "retire" in request.POST and isinstance(existing, DrawnType):
            renaming.retire(member.project, existing, not existing.retired)
        else:
            name = NameForm(request.POST).checked()["name"]
            renaming.request(member, existing, name, merge="merge" in request.POST)
        return redirect("schema", project_id)
    page = reverse("schema_type", args=[project_id, section])
    return redirect(f"{page}?{request.GET.urlencode()}")


def _type_named(project: Project, section: str, name: str | None) -> schemas.Type | None:
    if section not in TYPE_FORMS:
        raise Http404
    return lookups.type_named(project, section, name) if name else None


def term_list(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    project = member.project
    form = TermsForm(project.schema, posted(request), request.FILES or None)
    if "remove" in request.POST:
        terms.replace(project, {})
        messages.success(request, "The term list is removed.")
        return redirect("schema_terms", project_id)
    if form.is_valid():
        terms.replace(project, read := form.typed_terms())
        messages.success(request, f"The list now has {counted(len(read), 'term')}.")
        return redirect("schema_terms", project_id)
    return project_page(request, member, "schema/terms.html", form=form, **terms.summary(project))

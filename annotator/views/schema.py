"""Viewing and editing a project's types."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotator.forms.schema import TYPE_FORMS
from annotator.forms.terms import TermsForm
from annotator.models import Role
from annotator.services import access, schemas, terms
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError
from mlcore.schema_growth import merge_schemas
from mlcore.schema_templates import TEMPLATES
from mlcore.wording import counted


def overview(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    return project_page(
        request, member, "schema/overview.html", schema=member.project.schema, templates=TEMPLATES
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
    if section not in TYPE_FORMS:
        raise Http404
    existing = next((t for t in getattr(project.schema, section) if t.name == name), None)
    if name and not existing:
        raise Http404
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
    return project_page(request, member, "schema/type.html", form=form, existing=existing)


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

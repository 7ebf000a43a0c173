"""Searching a project's texts and annotations."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotator.forms.search import SearchForm
from annotator.models import Document, Mention
from annotator.services import access, indexing, searching
from annotator.services.access import Member
from annotator.views.excerpts import in_context
from annotator.views.pages import Request, number_in, project_page
from mlcore.errors import UserError


@dataclass(frozen=True)
class Row:
    """Each of the `labels` is a type, its colour, and who gave it with the address of their set."""

    url: str
    pieces: list[tuple[str, bool, bool]]
    labels: list[tuple[str, str, list[tuple[str, str]]]]


@require_safe
def results(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    form, page, whole = SearchForm(member, request.GET), None, True
    if form.is_valid() and any(form.cleaned_data.values()):
        whole = indexing.catch_up(member.project)
        try:
            query = searching.Query(**form.cleaned_data)
            page = searching.search(member, query, number_in(request.GET, "after"))
        except UserError as error:
            form.add_error("phrase", str(error))
    found, names = (page.found, page.usernames()) if page else ([], {})
    groups = [
        (
            document,
            _rows(member, document, hits[: searching.MOST_IN_DOCUMENT], names),
            max(len(hits) - searching.MOST_IN_DOCUMENT, 0),
        )
        for document, hits in found
    ]
    return project_page(
        request, member, "search/results.html", form=form, page=page, groups=groups, whole=whole
    )


def _rows(
    member: Member, document: Document, hits: list[searching.Hit], names: dict[int, str]
) -> list[Row]:
    editor, schema, rows = document.get_absolute_url(), member.project.schema, []

    def url_of(mention: Mention) -> str:
        if mention.annotator_id == member.user.pk:
            return editor
        if mention.annotator_id is None:
            return document.review_url()
        return reverse("state", args=[document.project_id, document.pk, mention.annotation_set_id])

    for hit in hits:
        at = "#at={}-{}".format(*hit.place)
        labels: dict[tuple[str, str], dict[str, str]] = {}
        for one in sorted(hit.mentions, key=lambda one: one.annotator_id or 0):
            drawn = (schema.relation_type if one.is_link else schema.span_type)(one.type)
            givers = labels.setdefault((one.type, drawn.colour if drawn else ""), {})
            givers[names.get(one.annotator_id or 0, "gold")] = url_of(one) + at
        first = next((url for givers in labels.values() for url in givers.values()), editor + at)
        pieces = in_context(document.text, [hit.place], [hit.other] if hit.other else [])
        rows.append(Row(first, pieces, [(*key, list(own.items())) for key, own in labels.items()]))
    return rows

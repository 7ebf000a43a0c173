"""A project's term list."""

import msgspec
from django.http import HttpRequest

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import File, valid
from annotator.forms.terms import TermsForm
from annotator.models import Role
from annotator.services import terms
from annotator.services.access import Member


class TermsUpload(msgspec.Struct):
    file: File
    type: str = ""


class Term(msgspec.Struct):
    term: str
    type: str


class TermCount(msgspec.Struct):
    count: int


@endpoint(Role.ADMIN)
def listing(request: HttpRequest, member: Member, query: Paging) -> Page[Term]:
    """The listed terms, with their types."""
    rows = list(terms.typed_terms(member.project).items())
    return page_of(request, query, rows, each(lambda row: Term(*row)))


@endpoint(Role.ADMIN, form=TermsUpload)
def replace(request: HttpRequest, member: Member) -> TermCount:
    """Replace the list with a file's.

    It has a term on each line, or is CSV or TSV with the types in its second column. `type` goes
    to the terms that have none in the schema.
    """
    read = valid(TermsForm(member.project.schema, request.POST, request.FILES)).typed_terms()
    terms.replace(member.project, read)
    return TermCount(len(read))


@endpoint(Role.ADMIN)
def remove(member: Member) -> None:
    """Remove the list."""
    terms.replace(member.project, {})

"""A project's documents as a list: which of them fit the filters, and what a row shows."""

import re
from collections.abc import Sequence

from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Left

from annotator.models import Assignment, Document
from annotator.services import queue
from annotator.services.access import Member

MINE = "mine"
_EXCERPT_LENGTH = 200


def filtered(member: Member, status: str, name: str) -> QuerySet[Document]:
    """`status` is a document's, MINE or empty. `name` is a part of theirs, in any letter case."""
    documents = member.project.documents.order_by("pk")
    if status == MINE:
        documents = documents.filter(pk__in=queue.held_by(member).values("document"))
    elif status:
        documents = documents.filter(status=status)
    if not name.isascii():
        # SQLite's LIKE knows the letter case of ASCII alone.
        return documents.filter(name__iregex=re.escape(name))
    return documents.filter(name__icontains=name) if name else documents


def rows(member: Member, ids: Sequence[int]) -> list[Document]:
    """Each has an `excerpt` in place of its text, and the `turns` that the member may see."""
    turns = Assignment.objects.select_related("user").order_by("pk")
    shown = turns if member.can_review else turns.filter(user=member.user)
    found = Document.objects.filter(pk__in=ids).defer("text")
    found = found.annotate(excerpt=Left("text", _EXCERPT_LENGTH))
    by_id = found.prefetch_related(Prefetch("assignments", shown, to_attr="turns")).in_bulk()
    return [by_id[pk] for pk in ids if pk in by_id]

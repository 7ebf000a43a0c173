"""Questions for the reviewers, reasons for a skip, and what reviewers tell annotators."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.text import Truncator

from annotator.models import Comment, Document
from annotator.models.prepared import prepared
from annotator.services import dossiers
from annotator.services.access import Member
from annotator.services.dossiers import Dossier
from mlcore.annotations import Fragment
from mlcore.errors import UserError

MAX_LENGTH = 2000
MOST_SHOWN = 200
# A question stays until it is answered, and an answer until its reader dismisses it.
_LASTING = (Comment.Kind.QUESTION, Comment.Kind.ANSWER)
_DEEDS = {Comment.Kind.QUESTION: "asked", Comment.Kind.SKIP: "skipped it"}


def add(
    member: Member,
    document: Document,
    kind: Comment.Kind,
    text: str,
    place: Fragment | None = None,
    to: Collection[User] = (),
) -> None:
    """See `Comment` for who reads it with nobody in `to`."""
    with dossiers.locked(document) as dossier:
        add_in(dossier, member, kind, text, place, to)


def add_in(
    dossier: Dossier,
    member: Member,
    kind: Comment.Kind,
    text: str,
    place: Fragment | None,
    to: Collection[User],
) -> None:
    document, text = dossier.document, checked(text)
    if not text:
        raise UserError("Write a few words first.")
    if place and not 0 <= place[0] <= place[1] <= len(document.text):
        raise UserError("The comment's place is not within the text.")
    start, end = place or (None, None)
    common = {"project": member.project, "document": document, "author": member.user, "kind": kind}
    readers: Collection[User | None] = to or [None]
    for user in readers:
        dossier.save(Comment(**common, to=user, text=text, start=start, end=end))
    deed = _DEEDS.get(kind) or f"told {', '.join(map(str, to)) or 'the next annotator'}"
    dossier.note(member.user, f"{deed}: {text}")


def checked(text: str) -> str:
    if len(text) > MAX_LENGTH or "\x00" in text:
        raise UserError(f"A comment may have {MAX_LENGTH:,} characters at most, and no NUL.")
    return text.strip()


@prepared
def open_in(document_id: int, user_id: int, *, reviewing: bool) -> QuerySet[Comment]:
    """An annotator sees what is meant for them, and their own questions."""
    found = Comment.objects.filter(document=document_id, resolved=False).order_by("pk")
    found = found.select_related("author", "to")
    if reviewing:
        return found.filter(Q(to=None) | Q(kind=Comment.Kind.COMMENT))[:MOST_SHOWN]
    asked = Q(author=user_id, kind=Comment.Kind.QUESTION)
    for_next = Q(to=None, kind=Comment.Kind.COMMENT)
    return found.filter(Q(to=user_id) | asked | for_next)[:MOST_SHOWN]


def waiting_for(member: Member, *, reviewing: bool) -> QuerySet[Comment]:
    found = member.project.comments.filter(resolved=False, to=None if reviewing else member.user)
    found = found.exclude(to=None, kind=Comment.Kind.COMMENT)
    rows = found.filter(document__removed_at=None).select_related("author", "document")
    return rows.defer("document__text", "document__meta_json").order_by("-pk")


@transaction.atomic
def resolve(member: Member, comment_id: int, answer: str = "") -> None:
    """A reviewer's `answer` goes to whoever wrote the comment."""
    found = member.project.comments.filter(document__removed_at=None)
    if not member.can_review:
        found = found.filter(Q(to=member.user) | Q(author=member.user))
    comment = get_object_or_404(found, pk=comment_id)
    if (answer := checked(answer)) and member.can_review and not comment.resolved:
        quoted = f"{answer} (On “{Truncator(comment.text).chars(100)}”)"[:MAX_LENGTH]
        add(member, comment.document, Comment.Kind.ANSWER, quoted, comment.place, [comment.author])
    comment.resolved = True
    comment.save(update_fields=["resolved"])


def resolve_for(document: Document, user: User) -> None:
    """Finishing deals with a person's comments."""
    theirs = document.comments.filter(to=user, resolved=False)
    theirs.exclude(kind__in=_LASTING).update(resolved=True)


def resolve_for_reviewers(dossier: Dossier) -> None:
    """Approving deals with theirs."""
    for comment in dossier.open_comments:
        if comment.to_id is None and comment.kind not in _LASTING:
            dossier.change(comment, resolved=True)


def holds_up_approval(dossier: Dossier) -> bool:
    kinds = Comment.Kind.QUESTION, Comment.Kind.FLAG
    return any(one.to_id is None and one.kind in kinds for one in dossier.open_comments)

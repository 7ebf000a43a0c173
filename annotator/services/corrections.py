"""Correcting a document's text. That makes a new version, and the old one keeps its history."""

import copy
import re
from collections import Counter
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from annotator.models import AnnotationSet, Comment, Document, SuggestionSet
from annotator.models.documents import encode_entries
from annotator.models.removal import Row
from annotator.services import assignments, dossiers, indexing, revisions, verdicts
from annotator.services.access import Member
from annotator.services.carrying import Carrier
from mlcore import documents as plain
from mlcore.annotations import spans_of
from mlcore.errors import UserError
from mlcore.formats.limits import fault_in
from mlcore.text_changes import TextChange

_LINE_END = re.compile(r"\r\n|\r|\n")


def correct(member: Member, old: Document, text: str) -> tuple[Document, int]:
    """The new version, and how many annotations were flagged because the change touches them."""
    if text == old.text:
        raise UserError("The text is unchanged.")
    if fault := fault_in(plain.Document(old.name, text)):
        raise UserError(fault)
    change = TextChange(old.text, text)
    with transaction.atomic():
        revisions.lock(old)
        new = _new_version(old, text)
        flagged = _carry(member, old, new, change)
        revisions.note(new, member.user, "corrected the text")
        with dossiers.held(new) as dossier:
            if new.comments.filter(kind=Comment.Kind.FLAG, to=None, resolved=False).exists():
                verdicts.reopen(dossier, member.user)
            assignments.settle_in(dossier)
    return new, flagged


def with_line_ends_of(old: str, typed: str) -> str:
    """A browser sends every line end as CR LF, whatever the text had."""
    ends = Counter(_LINE_END.findall(old)).most_common(1)
    if _LINE_END.split(old) == _LINE_END.split(typed):
        return old
    return _LINE_END.sub(ends[0][0] if ends else "\n", typed)


def _new_version(old: Document, text: str) -> Document:
    digest = Document.hash_of(text)
    if old.project.documents.filter(name=old.name, text_hash=digest).exists():
        raise UserError("The project already has a document with this name and that text.")
    new = _copy(
        old, text=text, text_hash=digest, first_hash=old.first_hash or old.text_hash, indexed=False
    )
    old.removed_at, old.corrected_to = timezone.now(), new
    old.save(update_fields=["removed_at", "corrected_to"])
    indexing.mark_stale(old.project, [old.pk])
    return new


def _carry(member: Member, old: Document, new: Document, change: TextChange) -> int:
    carrier = Carrier(change.entry, (old.text, new.text), member.project.schema)
    for stored in old.suggestion_sets.all():
        items = carrier.suggestions(stored)
        # A model reads the new text afresh.
        if stored.version_id is None:
            SuggestionSet.objects.create(document=new, entries_json=encode_entries(items))
    old.assignments.update(document=new)
    for comment in old.comments.all():
        if comment.place:
            comment.start, comment.end = change.fragment(comment.place)
        comment.document = new
        comment.save()
    sets, flags = list(AnnotationSet.with_drafts.filter(document=old)), {}
    for one in sets:
        entries = carrier.entries(one, sets)
        _copy(
            one,
            document=new,
            entries_json=encode_entries(entries.values()),
            indexed=False,
            created_at=timezone.now(),
        )
        # Work that is done, or reviewed, is for the reviewers to check.
        reader = None if one.finished or old.status == Document.Status.GOLD else one.annotator_id
        for span in filter(change.touches, spans_of(one.items)):
            moved, was = change.entry(span), Truncator(span.quote(old.text)).chars(200)
            gone = moved.start == moved.end
            outcome = "and went with those words" if gone else "so check it"
            flags[reader, moved.start, moved.end] = (
                f"The {span.type} here was on “{was}”, {outcome}."
            )
    common = {"project": member.project, "document": new, "author": member.user}
    Comment.objects.bulk_create(
        Comment(**common, kind=Comment.Kind.FLAG, to_id=to, start=start, end=end, text=text)
        for (to, start, end), text in flags.items()
    )
    return len(flags)


def _copy(row: Row, **changes: Any) -> Row:
    new = copy.copy(row)
    new.pk, new._state.adding = None, True
    for field, value in changes.items():
        setattr(new, field, value)
    new.save()
    return new

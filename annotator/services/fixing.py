"""Giving a phrase one label, or none, across the gold, and taking that back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.db import transaction

from annotator.models import Document, Edit, Fix
from annotator.services import consistency, dossiers, editing, gold_changes, reviewing, revisions
from annotator.services.access import Member
from annotator.services.consistency import Place
from annotator.services.dossiers import Dossier
from mlcore import documents as plain
from mlcore.annotations import Event, Item, Span, new_id, references_of
from mlcore.edits import ConflictError, Operation, apply_operations
from mlcore.errors import UserError
from mlcore.relabelling import with_type, without, without_repeats
from mlcore.renames import renames_since
from mlcore.schema import SpanType
from mlcore.wording import counted


def would_change(place: Place, wanted: SpanType | None) -> bool:
    return place.label != (wanted.name if wanted else "")


def links_lost(place: Place, wanted: SpanType | None) -> int:
    """The links and roles that cannot stay."""
    items, spans = place.document.items or (), {span.id for span in place.spans}
    events = [item for item in items if isinstance(item, Event) and item.trigger in spans]
    roles = sum(len(event.arguments) for event in events)
    if wanted:
        return 0 if wanted.event else roles
    ends = spans | {event.id for event in events}
    others = (item for item in items if item.id not in ends)
    return roles + sum(not ends.isdisjoint(references_of(item)) for item in others)


def apply(member: Member, phrase: str, wanted: SpanType | None, keys: Collection[str]) -> Fix:
    """`keys` are those of the places to change. With no `wanted` type, their labels go."""
    chosen = defaultdict(set)
    for key in keys:
        if (number := key.partition(":")[0]).isdecimal() and len(number) < 19:
            chosen[int(number)].add(key)
    fix = Fix.objects.create(project=member.project, author=member.user, summary=phrase)
    changed = 0
    for part in dossiers.in_parts(list(chosen)):
        with transaction.atomic(), dossiers.all_locked(member.project, part) as locked:
            for dossier in locked:
                pk = dossier.document.pk
                if count := _fix(member, dossier, phrase, wanted, chosen[pk], fix):
                    changed += count
                    fix.documents.append(pk)
            what = f"Labelled “{phrase}” as {wanted.name}" if wanted else f"Unlabelled “{phrase}”"
            fix.summary = f"{what} in {counted(changed, 'place')}"
            fix.save()
    if not changed:
        fix.delete()
        raise UserError("Nothing was changed: no place was ticked, or the gold has changed since.")
    return fix


def undo(member: Member, fix: Fix) -> int:
    """Gives the number of documents that were left, as those annotations have changed since."""
    if fix.undone:
        return 0
    left = 0
    for part in dossiers.in_parts(fix.documents):
        with transaction.atomic(), dossiers.all_locked(member.project, part) as locked:
            edits = _edits_of(fix, locked)
            left += sum(not _undo(member, dossier, edits, fix) for dossier in locked)
    fix.undone = True
    fix.save(update_fields=["undone"])
    return left


def _fix(
    member: Member,
    dossier: Dossier,
    phrase: str,
    wanted: SpanType | None,
    keys: Collection[str],
    fix: Fix,
) -> int:
    document, gold, draft = dossier.document, dossier.gold, dossier.draft
    if document.removed_at or not gold:
        return 0
    items, count = _fixed(document, gold.items, phrase, wanted, keys)
    if not count:
        return 0
    is_under_way = not draft.finished and draft.gold_revision == gold.revision
    gold_changes.revise(dossier, revisions.by_id(items), member.user, fix.batch)
    if is_under_way:
        # Or approving it would overwrite the fix.
        draft.gold_revision = gold.revision
        drafted = _fixed(document, draft.items, phrase, wanted, keys)[0]
        reviewing.redraft(dossier, drafted, member.user, fix.batch)
    return count


def _fixed(
    document: Document,
    items: Sequence[Item],
    phrase: str,
    wanted: SpanType | None,
    keys: Collection[str],
) -> tuple[Sequence[Item], int]:
    text = plain.Document("", document.text, tuple(items))
    found = consistency.places_in(document.pk, text, phrase)
    places = [place for place in found if place.key in keys and would_change(place, wanted)]
    for place in places:
        if wanted is None:
            items = without(items, {span.id for span in place.spans})
            continue
        fragments = ((place.start, place.end),)
        new = Span(id=new_id(), type=wanted.name, fragments=fragments)
        for span in place.spans or [new]:
            items = with_type(items, span, wanted)
        if len(place.spans) > 1:
            items = without_repeats(items)[0]
    return items, len(places)


def _edits_of(fix: Fix, locked: Sequence[Dossier]) -> dict[int, Edit]:
    """By the id of the gold that each was made to."""
    edits = Edit.objects.filter(annotation_set__in=[one.gold for one in locked if one.gold])
    return {one.annotation_set_id: one for one in edits.filter(batch__startswith=f"{fix.batch}:")}


def _undo(member: Member, dossier: Dossier, edits: Mapping[int, Edit], fix: Fix) -> bool:
    document, gold = dossier.document, dossier.gold
    if document.corrected_to_id or not (gold and (edit := edits.get(gold.pk))):
        return False
    back = [Operation(one.id, one.after, one.before) for one in edit.operations]
    back = editing.changed(back, renames_since(member.project.renames, fix.created_at).entry)
    try:
        entries = apply_operations(gold.entries, back, len(document.text))
    except ConflictError:
        return False
    gold_changes.revise(dossier, entries, member.user, "unfix")
    return True

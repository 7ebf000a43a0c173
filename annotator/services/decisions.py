"""Counting what people make of each version's suggestions, as they save their edits."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import F

from annotator.models import Project
from mlcore.annotations import Event
from mlcore.edits import Entry, Operation, Rejection

_FIELDS = {"accepted": "accepted", "bulk-accepted": "bulk_accepted", "corrected": "corrected"}


def count(project: Project, operations: Sequence[Operation]) -> None:
    """Only the change counts, so an undo takes a decision back, and a copy of gold adds none."""
    changes = _decisions(one.after for one in operations if one.after)
    changes.subtract(_decisions(one.before for one in operations if one.before))
    # In one order, so that two saves never wait for each other's rows.
    for (number, field), change in sorted(changes.items()):
        if change:
            project.versions.filter(number=number).update(**{field: F(field) + change})


def _decisions(entries: Iterable[Entry]) -> Counter[tuple[int, str]]:
    """An event is decided with its trigger, which counts for both."""
    return Counter(
        (entry.model, field)
        for entry in entries
        if entry.model is not None
        and not isinstance(entry, Event)
        and (field := "rejected" if isinstance(entry, Rejection) else _FIELDS.get(entry.origin))
    )

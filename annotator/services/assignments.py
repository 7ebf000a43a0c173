"""Who holds a document's slots, and the status that follows from that.

Each function that takes a document needs its lock.
"""

from collections import Counter
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.models import Assignment, Document, Project, WorkDay
from annotator.models.prepared import prepared, store
from annotator.services import opinions, revisions
from mlcore.opinions import count_differences

State, Status = Assignment.State, Document.Status
UNTOUCHED_HOLD = timedelta(hours=2)
LONGEST_PAUSE = timedelta(minutes=5)


def people_wanted(document: Document) -> int:
    """The end of the text's hash picks the sample, since its start holds documents out."""
    project = document.project
    draw = int((document.first_hash or document.text_hash)[-4:] or "0", 16)
    in_sample = draw < project.sample_percent * 0x10000 / 100
    return project.annotators if in_sample else 1


def is_shared(document: Document) -> bool:
    """Whether several people annotate it, by the settings or because they were chosen."""
    return people_wanted(document) > 1 or len(holders_of(document.pk)) > 1


@prepared
def holders_of(document_id: int) -> "QuerySet[Assignment, int]":
    """The ids of the people who take up its slots."""
    turns = Assignment.objects.filter(document=document_id, state__in=[State.OPEN, State.DONE])
    return turns.values_list("user", flat=True)


def settle(document: Document) -> None:
    """Bring its status up to date with its assignments. Gold stays gold."""
    if document.status == Status.GOLD:
        return
    turns = list(document.assignments.values_list("state", "by_hand"))
    counts, wanted = Counter(state for state, _ in turns), people_wanted(document)
    was_put_up = document.reopened and document.status == Status.REVIEW
    ready = (counts[State.DONE] >= wanted or was_put_up) and (State.OPEN, True) not in turns
    if ready:
        marks = opinions.marks_of(document, opinions.done_sets().filter(document=document))
        document.status = Status.REVIEW
        document.opinions, document.differences = len(marks), count_differences(marks)
    else:
        document.status = Status.STARTED if turns or document.reopened else Status.NEW
    free = counts[State.DONE] + counts[State.OPEN] < wanted
    document.short_handed = free and document.status == Status.STARTED
    counted = ["opinions", "differences"] if ready else []
    document.save(update_fields=["status", "short_handed", "reopened", *counted])


def turn_of(document: Document, user: User) -> Assignment:
    """Unsaved, if they have none yet."""
    found = _turn(document.pk, user.pk) or [Assignment(project_id=document.project_id, user=user)]
    found[0].document = document
    return found[0]


def claim(document: Document, user: User) -> bool:
    """Whether the person now holds a slot: their own, or one that was free."""
    turn, now = turn_of(document, user), timezone.now()
    if document.status == Status.GOLD or turn.state in (State.DONE, State.SKIPPED):
        return False
    is_new = not turn.pk or turn.state == State.RELEASED
    if is_new and not (document.status == Status.NEW or document.short_handed):
        return False
    turn.state, turn.active_at = State.OPEN, now
    if is_new:
        turn.expires_at = now + UNTOUCHED_HOLD
    turn.save()
    if is_new:
        settle(document)
    return True


def note_edit(turn: Assignment) -> None:
    """An edit takes a slot even where none is free: work is never turned away.

    A turn that is done stays so, and the review sees the edit as it is made.
    """
    if turn.state == State.DONE:
        return
    was_open = turn.pk and turn.state == State.OPEN
    _clock(turn)
    hold = timedelta(days=turn.document.project.hold_days)
    turn.state, turn.expires_at = State.OPEN, None if turn.by_hand else timezone.now() + hold
    store(turn)
    if not was_open:
        settle(turn.document)


def note_done(turn: Assignment) -> None:
    _clock(turn)
    if turn.first_done_at is None:
        turn.first_done_at = timezone.now()
        timed = int(turn.seconds > 0)
        count_work(turn.document.project, turn.user, done=1, timed=timed, seconds=turn.seconds)
    turn.state, turn.by_hand, turn.expires_at = State.DONE, False, None
    turn.save()
    settle(turn.document)


def note_skipped(turn: Assignment) -> None:
    turn.state, turn.by_hand, turn.expires_at = State.SKIPPED, False, None
    turn.save()
    settle(turn.document)


def assign(document: Document, user: User) -> bool:
    """False where it is gold, or the person has done it or was already chosen for it."""
    turn = turn_of(document, user)
    chosen = turn.by_hand and turn.state == State.OPEN
    if chosen or turn.state == State.DONE or document.status == Status.GOLD:
        return False
    hand_to(turn)
    settle(document)
    return True


def assign_all(documents: QuerySet[Document], user: User) -> None:
    """As an import of the person's work does, and quick where the documents are new."""
    found = list(documents.defer("text").prefetch_related("project"))
    plain = [one for one in found if one.status == Status.NEW and people_wanted(one) == 1]
    Assignment.objects.bulk_create(
        Assignment(project_id=one.project_id, document=one, user=user, by_hand=True)
        for one in plain
    )
    Document.objects.filter(pk__in=[one.pk for one in plain]).update(status=Status.STARTED)
    for document in set(found).difference(plain):
        hand_to(turn_of(document, user))
        settle(document)


def hand_to(turn: Assignment) -> None:
    turn.state, turn.by_hand, turn.expires_at = State.OPEN, True, None
    turn.save()


def release(document: Document, turns: QuerySet[Assignment]) -> bool:
    """Free the slots of those of the turns that are open. What was annotated stays."""
    found = list(turns.filter(document=document, state=State.OPEN))
    for turn in found:
        if document.sets.filter(annotator=turn.user_id).exists():
            # Work that was sent back stands as it was done.
            turn.state = State.DONE if turn.first_done_at else State.RELEASED
            turn.by_hand, turn.expires_at = False, None
            turn.save()
        else:
            turn.delete()
    if found:
        settle(document)
    return bool(found)


def release_all(turns: QuerySet[Assignment]) -> None:
    for turn in turns.filter(state=State.OPEN).select_related("document__project"):
        with transaction.atomic():
            revisions.lock(turn.document, even_removed=True)
            release(turn.document, turns)


def release_abandoned(project: Project) -> None:
    release_all(project.assignments.filter(expires_at__lt=timezone.now()))


def count_work(project: Project, user: User, **amounts: float) -> None:
    day, _ = WorkDay.objects.get_or_create(project=project, user=user, day=timezone.localdate())
    changes = {name: F(name) + amount for name, amount in amounts.items()}
    WorkDay.objects.filter(pk=day.pk).update(**changes)


@prepared
def _turn(document_id: int, user_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(document=document_id, user=user_id)


def _clock(turn: Assignment) -> None:
    now = timezone.now()
    if turn.active_at and now - turn.active_at <= LONGEST_PAUSE:
        turn.seconds += (now - turn.active_at).total_seconds()
    turn.active_at = now

"""Who holds a document's slots, and the status that follows from that.

Each function that takes a document needs its lock.
"""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.models import AnnotationSet, Assignment, Document, Project, WorkDay
from annotator.models.prepared import prepared, store
from annotator.services import dossiers
from annotator.services.dossiers import Dossier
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
    with dossiers.held(document) as dossier:
        settle_in(dossier)


def settle_in(dossier: Dossier) -> None:
    """Bring the document's status up to date with its assignments. Gold stays gold."""
    document = dossier.document
    if document.status == Status.GOLD:
        return
    counts, wanted = Counter(turn.state for turn in dossier.turns), people_wanted(document)
    was_put_up = document.reopened and document.status == Status.REVIEW
    if (counts[State.DONE] >= wanted or was_put_up) and not any(map(_is_chosen, dossier.turns)):
        marks = list(map(dossier.marks_of, dossier.work(only_done=True)))
        dossier.change(document, opinions=len(marks), differences=count_differences(marks))
        status = Status.REVIEW
    else:
        status = Status.STARTED if dossier.turns or document.reopened else Status.NEW
    free = counts[State.DONE] + counts[State.OPEN] < wanted and status == Status.STARTED
    dossier.change(document, status=status, short_handed=free, reopened=document.reopened)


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
    # Naming the state would rewrite its index at each save.
    store(turn, "expires_at", "active_at", "seconds", *(() if was_open else ["state"]))
    if not was_open:
        settle(turn.document)


def note_done(turn: Assignment) -> None:
    with dossiers.held(turn.document) as dossier:
        others = [other for other in dossier.turns if other.user_id != turn.user_id]
        dossier.turns = [*others, turn]
        _mark_done(dossier, turn)
        settle_in(dossier)


def mark_all_done(dossier: Dossier) -> list[AnnotationSet]:
    """For work that was imported, or left by someone who has gone. Gives that work."""
    found = []
    for turn in dossier.turns:
        if turn.state not in (State.DONE, State.SKIPPED) and (own := dossier.set_of(turn.user_id)):
            dossier.change(own, finished_revision=own.revision)
            _mark_done(dossier, turn)
            found.append(own)
    if found:
        settle_in(dossier)
    return found


def note_skipped(turn: Assignment) -> None:
    turn.state, turn.by_hand, turn.expires_at = State.SKIPPED, False, None
    turn.save()
    settle(turn.document)


def assign(dossier: Dossier, user: User) -> bool:
    """False where it is gold, or the person has done it or was already chosen for it."""
    taken = {turn.user_id for turn in dossier.turns if _is_chosen(turn) or turn.state == State.DONE}
    if user.pk in taken or dossier.document.status == Status.GOLD:
        return False
    hand_to(dossier, user)
    settle_in(dossier)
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
    if others := [document.pk for document in set(found).difference(plain)]:
        with dossiers.all_locked(found[0].project, others) as locked:
            for dossier in locked:
                hand_to(dossier, user)
                settle_in(dossier)


def hand_to(dossier: Dossier, user: User) -> None:
    document = dossier.document
    if not (turn := next((turn for turn in dossier.turns if turn.user_id == user.pk), None)):
        turn = Assignment(project_id=document.project_id, document=document, user=user)
        dossier.turns.append(turn)
        dossier.save(turn)
    dossier.change(turn, state=State.OPEN, by_hand=True, expires_at=None)


def release(dossier: Dossier, only: Collection[int] | None = None) -> bool:
    """Free the slots of the open turns, or `only` of those with these ids. The work stays."""
    found = [t for t in dossier.turns if t.state == State.OPEN and (only is None or t.pk in only)]
    for turn in found:
        if dossier.set_of(turn.user_id):
            # Work that was sent back stands as it was done.
            state = State.DONE if turn.first_done_at else State.RELEASED
            dossier.change(turn, state=state, by_hand=False, expires_at=None)
        else:
            dossier.drop(turn)
    if found:
        settle_in(dossier)
    return bool(found)


def release_all(project: Project, turns: QuerySet[Assignment]) -> None:
    still_open = turns.filter(state=State.OPEN)
    for part in dossiers.in_parts(list(still_open.values_list("document", flat=True))):
        with transaction.atomic(), dossiers.all_locked(project, part) as locked:
            # Under the locks, since an edit meanwhile has made its turn last longer.
            ids = set(still_open.filter(document__in=part).values_list("pk", flat=True))
            for dossier in locked:
                release(dossier, ids)


def release_abandoned(project: Project) -> None:
    release_all(project, project.assignments.filter(expires_at__lt=timezone.now()))


def count_reviews(project: Project, reviewers: list[User]) -> None:
    for user, count in Counter(reviewers).items():
        _count_work(project, user.pk, reviewed=count)


def _is_chosen(turn: Assignment) -> bool:
    return turn.by_hand and turn.state == State.OPEN


def _mark_done(dossier: Dossier, turn: Assignment) -> None:
    _clock(turn)
    if turn.first_done_at is None:
        turn.first_done_at = timezone.now()
        dossier.later(_count_done, turn)
    turn.state, turn.by_hand, turn.expires_at = State.DONE, False, None
    dossier.save(turn)


def _count_done(project: Project, turns: list[Assignment]) -> None:
    for user_id in sorted({turn.user_id for turn in turns}):
        times = [turn.seconds for turn in turns if turn.user_id == user_id]
        timed = sum(seconds > 0 for seconds in times)
        _count_work(project, user_id, done=len(times), timed=timed, seconds=sum(times))


def _count_work(project: Project, user_id: int, **amounts: float) -> None:
    today = timezone.localdate()
    day, _ = WorkDay.objects.get_or_create(project=project, user_id=user_id, day=today)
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

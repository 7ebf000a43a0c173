"""One action on many documents: at once for a few, and as a job for more."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import Assignment, Document, Job, Role
from annotator.services import (
    access,
    assignments,
    comments,
    jobs,
    projects,
    removal,
    reviewing,
    revisions,
    turns,
)
from annotator.services.access import Member
from mlcore.errors import UserError
from mlcore.wording import counted

AT_ONCE = 100


@dataclass(frozen=True)
class Order:
    member: Member
    people: Sequence[User]
    comment: str


@dataclass(frozen=True)
class Action:
    """`run` gets a locked document, and says whether it applied. `left` says why it may not."""

    run: Callable[[Order, Document], bool]
    needs: Role
    done: str
    left: str


@dataclass(frozen=True)
class Outcome:
    """What was done, or that the `job` will do it."""

    summary: str
    job: Job | None = None


def _assign(order: Order, document: Document) -> bool:
    chosen = [user.username for user in order.people if assignments.assign(document, user)]
    if chosen:
        revisions.note(document, order.member.user, f"assigned it to {', '.join(chosen)}")
    return bool(chosen)


def _unassign(order: Order, document: Document) -> bool:
    if released := assignments.release(document, Assignment.objects.all()):
        revisions.note(document, order.member.user, "returned it to the queue")
    return released


def _mark_done(order: Order, document: Document) -> bool:
    """For work that was imported, or left by someone who has gone."""
    found = False
    for turn in document.assignments.exclude(state__in=["done", "skipped"]):
        if own := document.sets.filter(annotator=turn.user_id).first():
            own.finished_revision, found = own.revision, True
            own.save(update_fields=["finished_revision"])
            assignments.note_done(turn)
            revisions.note(document, order.member.user, f"marked {own.title} done")
    return found


def _settle(order: Order, document: Document) -> bool:
    assignments.settle(document)
    return True


ACTIONS = {
    "assign": Action(_assign, Role.REVIEWER, "Assigned", "gold, or done by or assigned to them"),
    "unassign": Action(_unassign, Role.REVIEWER, "Returned to the queue:", "held by nobody"),
    "mark_done": Action(_mark_done, Role.REVIEWER, "Marked done:", "without unfinished work"),
    "approve": Action(
        lambda order, document: reviewing.approve_if_settled(order.member, document),
        Role.REVIEWER,
        "Approved",
        "not waiting for review, or with a difference, question or flag still open",
    ),
    "approve_agreed": Action(
        lambda order, one: reviewing.approve_if_settled(order.member, one, untouched=True),
        Role.REVIEWER,
        "Approved",
        "begun by a reviewer, or with a question or a flag",
    ),
    "reopen": Action(
        lambda order, document: reviewing.reopen(document, order.member.user),
        Role.REVIEWER,
        "Reopened",
        "not gold",
    ),
    "send_back": Action(
        lambda order, document: reviewing.send_back(order.member, document, None, order.comment),
        Role.REVIEWER,
        "Sent back",
        "done by no member",
    ),
    "delete": Action(
        lambda order, document: removal.delete_document(document, order.member.user),
        Role.ADMIN,
        "Deleted",
        "already gone",
    ),
    "restore": Action(
        lambda order, document: removal.restore_document(document, order.member.user),
        Role.ADMIN,
        "Restored",
        "not deleted",
    ),
    "settle": Action(_settle, Role.ADMIN, "The settings now apply to", "gone"),
}


def request(
    member: Member, action: str, ids: Sequence[int], people: Sequence[int] = (), comment: str = ""
) -> Outcome:
    access.at_least(ACTIONS[action].needs, member)
    if not ids:
        raise UserError("Tick at least one document first.")
    order = _order(member, people, comment)
    if action == "assign" and not order.people:
        raise UserError("Choose at least one person to assign them to.")
    if len(ids) <= AT_ONCE:
        return Outcome(_run(order, action, ids, transaction.atomic, lambda fraction, stage: None))
    parameters = {"action": action, "ids": list(ids), "people": list(people), "comment": comment}
    job = jobs.enqueue(member.project, Job.Kind.BULK, parameters, member.user)
    return Outcome(f"Working through {counted(len(ids), 'document')}.", job)


def run(job: Job, progress: jobs.Progress) -> dict[str, str]:
    action, ids = job.parameters["action"], job.parameters["ids"]
    if not (job.created_by and access.has_role(job.created_by, job.project, ACTIONS[action].needs)):
        raise UserError("Whoever asked for this no longer has the role that it needs.")
    member = access.member_of(job.created_by, job.project_id)
    order = _order(member, job.parameters["people"], job.parameters["comment"])
    return {"summary": _run(order, action, ids, partial(jobs.checkpoint, job), progress)}


def _order(member: Member, people: Sequence[int], comment: str) -> Order:
    chosen = projects.people_in(member.project).filter(pk__in=people)
    return Order(member, list(chosen), comments.checked(comment))


def _run(
    order: Order,
    name: str,
    ids: Sequence[int],
    atomic: Callable[[], AbstractContextManager[object]],
    progress: jobs.Progress,
) -> str:
    action, project, seen, done = ACTIONS[name], order.member.project, 0, 0
    for part in turns.in_parts(sorted(set(ids)), 20):
        progress(seen / len(ids), f"{seen:,} of {counted(len(ids), 'document')}")
        with atomic():
            # All are locked before any other row, which a finish also takes after its document.
            locked = Document.with_removed.select_for_update(no_key=True).order_by("pk")
            for document in list(locked.filter(pk__in=part)):
                if document.project_id == project.pk:
                    document.project = project
                    if bool(document.removed_at) == (name == "restore"):
                        done += action.run(order, document)
        seen += len(part)
    left = f" Left as {action.left}: {seen - done:,}." if done < seen else ""
    return f"{action.done} {counted(done, 'document')}.{left}"

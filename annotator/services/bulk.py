"""One action on many documents: at once for a few, and as a job for more."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import Job, Role
from annotator.services import (
    access,
    assignments,
    comments,
    dossiers,
    jobs,
    projects,
    removal,
    verdicts,
)
from annotator.services.access import Member
from annotator.services.dossiers import Dossier
from mlcore.errors import UserError
from mlcore.wording import counted

AT_ONCE = 100


@dataclass(frozen=True)
class Order:
    """`people` are those who were chosen, of `everyone` in the project."""

    member: Member
    everyone: Mapping[int, User]
    people: Sequence[User]
    comment: str


@dataclass(frozen=True)
class Action:
    """`run` says whether it applied. `left` says why it may not."""

    run: Callable[[Order, Dossier], bool]
    needs: Role
    done: str
    left: str


@dataclass(frozen=True)
class Outcome:
    """What was done, or that the `job` will do it."""

    summary: str
    job: Job | None = None


def _assign(order: Order, dossier: Dossier) -> bool:
    chosen = [user.username for user in order.people if assignments.assign(dossier, user)]
    if chosen:
        dossier.note(order.member.user, f"assigned it to {', '.join(chosen)}")
    return bool(chosen)


def _unassign(order: Order, dossier: Dossier) -> bool:
    if released := assignments.release(dossier):
        dossier.note(order.member.user, "returned it to the queue")
    return released


def _mark_done(order: Order, dossier: Dossier) -> bool:
    for own in (found := assignments.mark_all_done(dossier)):
        dossier.note(order.member.user, f"marked {own.title} done")
    return bool(found)


def _settle(order: Order, dossier: Dossier) -> bool:
    assignments.settle_in(dossier)
    return True


ACTIONS = {
    "assign": Action(_assign, Role.REVIEWER, "Assigned", "gold, or done by or assigned to them"),
    "unassign": Action(_unassign, Role.REVIEWER, "Returned to the queue:", "held by nobody"),
    "mark_done": Action(_mark_done, Role.REVIEWER, "Marked done:", "without unfinished work"),
    "approve": Action(
        lambda order, one: verdicts.approve_if_settled(order.member, one),
        Role.REVIEWER,
        "Approved",
        "not waiting for review, or with a difference, question or flag still open",
    ),
    "approve_agreed": Action(
        lambda order, one: verdicts.approve_if_settled(order.member, one, untouched=True),
        Role.REVIEWER,
        "Approved",
        "begun by a reviewer, or with a question or a flag",
    ),
    "reopen": Action(
        lambda order, one: verdicts.reopen(one, order.member.user),
        Role.REVIEWER,
        "Reopened",
        "not gold",
    ),
    "send_back": Action(
        lambda order, one: verdicts.send_back_in(one, order.member, order.everyone, order.comment),
        Role.REVIEWER,
        "Sent back",
        "done by no member",
    ),
    "delete": Action(
        lambda order, one: removal.delete_document(one, order.member.user),
        Role.ADMIN,
        "Deleted",
        "already gone",
    ),
    "restore": Action(
        lambda order, one: removal.restore_document(one, order.member.user),
        Role.ADMIN,
        "Restored",
        "not deleted",
    ),
    "settle": Action(_settle, Role.ADMIN, "Of the work under way, the change reached", "gone"),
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
    everyone = {user.pk: user for user in projects.people_in(member.project)}
    chosen = [user for user in everyone.values() if user.pk in people]
    return Order(member, everyone, chosen, comments.checked(comment))


def _run(
    order: Order,
    name: str,
    ids: Sequence[int],
    atomic: Callable[[], AbstractContextManager[object]],
    progress: jobs.Progress,
) -> str:
    action, project, seen, done = ACTIONS[name], order.member.project, 0, 0
    for part in dossiers.in_parts(ids):
        progress(seen / len(ids), f"{seen:,} of {counted(len(ids), 'document')}")
        with atomic(), dossiers.all_locked(project, part) as locked:
            for dossier in locked:
                if bool(dossier.document.removed_at) == (name == "restore"):
                    done += action.run(order, dossier)
        seen += len(part)
    left = f" Left as {action.left}: {seen - done:,}." if done < seen else ""
    return f"{action.done} {counted(done, 'document')}.{left}"

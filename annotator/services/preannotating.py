"""Making the live model's suggestions for a whole project, ahead of its annotators.

One job leads, and calls a helper job for each other worker. All take their batches from the
leader's place in the project, so a fast worker takes more.
"""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.models import Document, Job, ModelVersion, Project, SuggestionSet
from annotator.services import jobs, turns
from annotator.services.access import Member
from mlcore.errors import UserError

HELPERS = Q(parameters__has_key="leader")
_MOST_DOCUMENTS, _MOST_CHARACTERS = 50, 50_000


def request(member: Member) -> Job:
    """Queue the job, or give the one that is under way."""
    project = member.project
    if project.active_model_id is None:
        raise UserError("Pre-annotating needs a model. Train one first.")
    parameters = {"version": project.active_model_id}
    key = f"preannotate-{project.pk}"
    return jobs.enqueue(project, Job.Kind.PREANNOTATE, parameters, member.user, key)


def open_documents(project: Project) -> QuerySet[Document]:
    return project.documents.exclude(status=Document.Status.GOLD)


def waiting_for(version: ModelVersion) -> QuerySet[Document]:
    """The open documents that the version has not read."""
    stored = SuggestionSet.objects.filter(document=OuterRef("pk"), version=version)
    return open_documents(version.project).filter(~Exists(stored))


def call_helpers(leader: Job, waiting: int) -> None:
    """Each is called once an attempt, so that one that fails is not called for ever."""
    others = jobs.live_workers().filter(queue=jobs.QUEUES[leader.kind]).count() - 1
    parameters = {"version": leader.parameters["version"], "leader": leader.pk}
    for number in range(min(others, waiting // _MOST_DOCUMENTS)):
        key = f"preannotate-helper-{leader.pk}-{leader.attempt}-{number}"
        if not Job.objects.filter(key=key).exists():
            jobs.enqueue(leader.project, Job.Kind.PREANNOTATE, parameters, leader.created_by, key)


def shared_batches(leader_id: int, version: ModelVersion) -> Iterator[tuple[int, list[Document]]]:
    """Those that no other job has taken, each with how many documents were taken before it."""
    leading = Job.objects.filter(pk=leader_id, state__in=Job.OPEN_STATES)
    while True:
        with transaction.atomic():
            leader = leading.select_for_update().first()
            ids = _next_ids(version, leader.parameters.get("after", 0)) if leader else []
            if not (leader and ids):
                return
            taken = leader.parameters.get("taken", 0)
            place = {"after": ids[-1], "taken": taken + len(ids)}
            leading.update(parameters=leader.parameters | place)
        yield taken, list(Document.objects.filter(pk__in=ids))


def leftovers(version: ModelVersion) -> Iterator[list[Document]]:
    """What was taken and not stored, as by a worker that died."""
    last = 0
    while ids := _next_ids(version, last):
        last = ids[-1]
        yield list(Document.objects.filter(pk__in=ids))


def _next_ids(version: ModelVersion, after: int) -> list[int]:
    """A few seconds' work."""
    waiting = waiting_for(version).filter(pk__gt=after).order_by("pk")
    return turns.first_ids(waiting, "text", _MOST_DOCUMENTS, _MOST_CHARACTERS)

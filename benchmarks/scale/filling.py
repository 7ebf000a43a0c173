"""Fills a site with a project that a team is half way through, and with one of all else.

Each step takes the number of documents, and gives the ids that the rows' addresses name.
"""

import random
import shutil
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import islice
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.core.files import File
from django.db.models import F
from django.utils import timezone

from annotator.models import (
    AnnotationSet,
    Assignment,
    Comment,
    Doubt,
    Job,
    ModelVersion,
    Project,
    Role,
    SuggestionSet,
    WorkDay,
)
from annotator.services import (
    access,
    accounts,
    agreement,
    bulk,
    consistency,
    exporting,
    gold,
    importing,
    indexing,
    model_files,
    projects,
    removal,
    suggesting,
    tokens,
    training,
    transfers,
)
from benchmarks.products.product import USERNAME
from benchmarks.scale import texts
from benchmarks.scale.calls import ANNOTATOR, MOST_SAMPLES
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Match, claims_of
from mlcore.formats import Corpus, write_corpus
from mlcore.recipes.presets import DEFAULT_PRESET, MIN_DOCUMENTS
from mlcore.recipes.systems import Advanced
from mlcore.suggesting.hints import Advice, Hints
from mlcore.training.holdout import PREDICTIONS_NAME, encode_predictions, is_held_out
from workers import runner

PEOPLE, DAYS = 5, 200
Scene = dict[str, Any]


def write_files(count: int) -> Scene:
    corpus = texts.abstracts(count)
    slips = list(map(texts.with_slips, corpus.documents))
    write_corpus(corpus.documents, corpus.schema, Path("corpus.zip"), "brat")
    write_corpus(slips, corpus.schema, Path("slips.jsonl"), "jsonl")
    for name, part in (("few", isqrt(count)), ("tenth", count // 10)):
        write_corpus(corpus.documents[:part], corpus.schema, Path(f"{name}.jsonl"), "jsonl")
    Path("one.txt").write_text(corpus.documents[0].text, encoding="utf-8")
    Path("terms.txt").write_text("".join(f"number{n}\tName\n" for n in range(count)))
    return {"text": corpus.documents[0].text, "entity": corpus.schema.spans[0].name}


def add_documents(count: int) -> Scene:
    """Four in ten are gold, and three wait for review. A quarter of those are in dispute."""
    corpus, lead = texts.abstracts(count), User.objects.get(username=USERNAME)
    done, waiting = count * 4 // 10, count * 7 // 10
    project = projects.create("Scale", lead, corpus.schema)
    importing.import_corpus(project, Corpus(texts.unmarked(corpus.documents)))
    importing.import_corpus(project, Corpus(corpus.documents[:done]), gold=True)
    names = [ANNOTATOR, *(f"{ANNOTATOR}-{number}" for number in range(1, PEOPLE))]
    people = [User.objects.create(username=name, password=lead.password) for name in names]
    for user in people:
        projects.set_role(project, user, Role.ANNOTATOR)
    _add_work(project, corpus.documents[done:waiting], people)
    _add_history(project, people, count)

    long = projects.create("Long", lead, corpus.schema)
    _add_work(long, [texts.long_document()], people)
    few = corpus.documents[: max(isqrt(count) // 2, MIN_DOCUMENTS)]
    small = projects.create("Small", lead, corpus.schema)
    importing.import_corpus(small, Corpus(few), gold=True)
    ids = list(project.documents.order_by("pk").values_list("pk", flat=True))
    return {
        "project": project.pk,
        "small": small.pk,
        "empty": projects.create("Empty", lead).pk,
        "long_project": long.pk,
        "long": long.documents.get().pk,
        "user": people[1].pk,
        "seen": ids[done],
        "set": AnnotationSet.objects.get(document=ids[done], annotator=people[0]).pk,
        "gold": ids[:done][:150],
        "waiting": ids[done + 1 : waiting][:150],
        # From the end, as the queue hands them out from the start.
        "new": ids[waiting:][::-1][:150],
    }


def add_versions(count: int) -> Scene:
    """Two versions with real weights, and made-up predictions for as much gold as there is."""
    project, corpus = _project(), texts.abstracts(count)
    first = projects.create("First", schema=corpus.schema)
    importing.import_corpus(first, Corpus(corpus.documents[:MIN_DOCUMENTS]), gold=True)
    trained = training.fit(first, DEFAULT_PRESET, Advanced(), _unheard)
    held_out = [one for one in gold.gold_documents(project) if is_held_out(one.text)]
    for number in range(2):
        version = ModelVersion(project=project)
        with TemporaryDirectory() as folder:
            shutil.copytree(training.folder_of(trained), folder, dirs_exist_ok=True)
            said = ((one, texts.with_slips(one, number).items or ()) for one in held_out)
            Path(folder, PREDICTIONS_NAME).write_bytes(encode_predictions(said))
            training.store(version, Path(folder))
        training.register(version)
    training.activate(version)
    with model_files.zipped(version) as zipped:
        Path("model.zip").write_bytes(zipped.read())
    stored = list(zip(project.documents.order_by("pk").only("pk"), corpus.documents, strict=True))
    read = stored[count * 4 // 10 : -isqrt(count)]
    no_hints = Hints([], [], None)
    SuggestionSet.objects.bulk_create(
        (suggesting.as_set(row, version, Advice(one.items or (), no_hints)) for row, one in read),
        batch_size=500,
    )
    doubts = Doubt.objects.bulk_create(
        Doubt(
            project=project,
            document=row,
            revision=1,
            kind="missed",
            confidence=0.9,
            match_json=msgspec.json.encode(
                Match(claims_of(one.text, one.items or (), project.schema)[0], None)
            ).decode(),
        )
        for row, one in stored[: count // 25]
    )
    return {"doubt": doubts[0].pk, "unread": stored[-1][0].pk}


def add_the_rest(count: int) -> Scene:
    """A list holds what a request uses up, once for each time that it is made."""
    project, lead = _project(), User.objects.get(username=USERNAME)
    member, each = access.member_of(lead, project.pk), range(2 * (MOST_SAMPLES + 1))
    new = list(project.documents.filter(status="new").order_by("pk").values_list("pk", flat=True))
    for start in range(0, count // 100, bulk.AT_ONCE):
        bulk.request(member, "delete", new[: count // 100][start : start + bulk.AT_ONCE])
    waiting = project.documents.filter(status="review", differences__gt=0).only("pk")
    comments = Comment.objects.bulk_create(
        Comment(project=project, document=one, kind="question", author=lead, text="Is it a name?")
        for one in islice(waiting, max(count // 100, len(each)))
    )
    leavers = [User.objects.create_user(f"leaver-{number}") for number in each]
    for user in leavers:
        projects.set_role(project, user, Role.ANNOTATOR)
    gone = [projects.create(f"Gone {number}", lead) for number in each]
    for one in gone:
        removal.delete_project(one)
    for number in each:
        tokens.create(lead, f"Token {number}")
    return {
        "comment": [comment.pk for comment in comments[: len(each)]],
        "leaver": [user.pk for user in leavers],
        "newcomer": [User.objects.create_user(f"newcomer-{number}").username for number in each],
        "gone": [one.pk for one in gone],
        "doomed": [projects.create(f"Doomed {number}", lead).pk for number in each],
        "token": list(lead.tokens.values_list("pk", flat=True)),
        "join": accounts.path_of(accounts.invite(project, Role.ANNOTATOR)).removeprefix("/join/"),
        "reset": accounts.reset_path(lead, leavers[0]).removeprefix("/reset/"),
    }


def index(count: int) -> Scene:
    for project in Project.objects.all():
        indexing.take_all(project, _unheard)
    return {}


def add_reports(count: int) -> Scene:
    agreement.report(_project(), again=True)
    consistency.report(_project(), again=True)
    run_jobs()
    return {}


def add_transfers(count: int) -> Scene:
    project = _project()
    member = access.member_of(User.objects.get(username=USERNAME), project.pk)
    export = transfers.request_export(member, exporting.Selection(), "iob", False)
    Path("rows.csv").write_text("text,title\nLead is soft.,On lead\nTin is too.,On tin\n")
    with Path("rows.csv").open("rb") as file:
        preview = transfers.request_preview(member, [("rows.csv", File(file))])
    run_jobs()
    return {"export": export.pk, "preview": preview.pk}


STEPS: dict[str, Callable[[int], Scene]] = {
    step.__name__: step
    for step in (
        *(write_files, add_documents, add_versions, add_the_rest),
        *(index, add_reports, add_transfers),
    )
}


def run_jobs() -> list[str]:
    """As a worker would, until none is left. Gives their kinds."""
    kinds = []
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        runner.run(job.pk)
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            raise SystemExit(f"The {job} is {job.state}. {job.error}")
        kinds.append(job.kind)
    return kinds


def _add_work(project: Project, documents: Sequence[Document], people: Sequence[User]) -> None:
    """Two people have done each. Through the services, that would take most of the run."""
    importing.import_corpus(project, Corpus(texts.unmarked(documents)))
    second = [one if n % 4 else texts.with_slips(one) for n, one in enumerate(documents)]
    for number, user in enumerate(people):
        theirs = [*documents[number::PEOPLE], *second[(number - 1) % PEOPLE :: PEOPLE]]
        importing.import_corpus(project, Corpus(theirs), member=user)
        project.assignments.all().delete()
        project.documents.filter(status="started").update(status="new")
    sets = AnnotationSet.objects.filter(document__project=project).exclude(annotator=None)
    sets.update(finished_revision=F("revision"))
    worked = project.documents.filter(pk__in=sets.values("document"))
    worked.update(status="review", opinions=2)
    disputed = list(worked.order_by("pk").values_list("pk", flat=True))[::4]
    for start in range(0, len(disputed), 500):
        worked.filter(pk__in=disputed[start : start + 500]).update(differences=4)
    chance, now = random.Random(0), timezone.now()
    Assignment.objects.bulk_create(
        Assignment(
            project=project,
            document_id=document,
            user_id=user,
            state="done",
            seconds=chance.uniform(10, 600),
            first_done_at=now - timedelta(minutes=document),
        )
        for document, user in sets.values_list("document", "annotator")
    )
    project.annotators = 2
    project.save(update_fields=["annotators"])


def _add_history(project: Project, people: Sequence[User], count: int) -> None:
    WorkDay.objects.bulk_create(
        WorkDay(project=project, user=user, day=timezone.now() - timedelta(days=back), done=70)
        for user in people
        for back in range(min(DAYS, count // 100))
    )


def _project() -> Project:
    return projects.named("Scale")


def _unheard(fraction: float, stage: str) -> None:
    pass

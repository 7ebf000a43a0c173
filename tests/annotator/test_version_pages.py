"""What the Models pages say of versions, their errors and their suggestions."""

import re

import pytest
from msgspec.structs import replace

from annotator.models import Job
from annotator.services import jobs
from mlcore.annotations import Span
from tests.annotator.made_versions import ETCHING, ZINC, add_gold, made_version


@pytest.fixture
def url(project):
    return f"/projects/{project.pk}/models/"


def erring(document):
    stray = Span(id="T3", type="Task", fragments=((26, 29),), confidence=0.5)
    wrong = (replace(ZINC, fragments=((0, 4),)), replace(ETCHING, type="Task"), stray)
    return document.items if document.name == "tin" else wrong


@pytest.fixture
def held_out(project):
    """How many documents version 2 errs in. Version 1 is right everywhere."""
    add_gold(project, range(150))
    made_version(project)
    return made_version(project, erring).manifest.scores.span_types["Process"].fn


def test_a_version_s_page_sorts_its_errors_and_compares_it_with_the_live_one(admin, url, held_out):
    found = admin.get(f"{url}2/").context
    (spans,) = found["parts"]
    counts = {kind: count for kind, _, count in spans["kinds"] if count}
    assert counts == dict.fromkeys(("spurious", "boundary", "label"), held_out)
    assert ("Task", 0, held_out) in dict(spans["matrix"])["Process"]
    assert found["other"].number == 1
    assert found["differences"]["spans", "Process"].is_worse
    assert "Version 2 did not go live" in admin.get(url).text


def test_the_pages_of_errors_list_each_once_with_its_place(admin, url, held_out):
    def places(query):
        return re.findall(
            r"documents/(\d+)/review/#at=(\d+-\d+)", admin.get(f"{url}2/errors/?{query}").text
        )

    first, second = places("page=1"), places("page=2")
    assert len(first) == 50 and len(first + second) == len({*first, *second}) == 3 * held_out
    assert [at for _, at in places("kind=label")] == ["17-24"] * held_out
    assert [at for _, at in places("gold=&predicted=Task")] == ["26-29"] * held_out
    assert places("of=relations&page=x&kind=y") == []


def test_a_corrected_gold_shows_at_once(admin, project, url, held_out):
    assert "kind=label" in admin.get(f"{url}2/").text
    add_gold(project, range(150), (ZINC, replace(ETCHING, type="Task")), replace=True)
    assert "kind=label" not in admin.get(f"{url}2/").text


def test_decisions_count_once_for_the_version_that_suggested(
    project, admin, annotator, reviewer, documents, url, held_out
):
    def span(key, origin, model=1):
        marks = {"type": "Material", "fragments": [[0, 4]]}
        return {"kind": "span", "id": key, "origin": origin, "model": model, **marks}

    def counts():
        fields = ("accepted", "bulk_accepted", "corrected", "rejected")
        return list(project.versions.order_by("number").values_list(*fields))

    rejection = {"kind": "rejection", "id": "d", "type": "Task", "model": 1}
    made = [span("a", "accepted"), span("b", "bulk-accepted"), span("c", "corrected", 2), rejection]
    made += [span("e", "accepted", None), span("f", "accepted", 10**18)]
    event = {"kind": "event", "id": "g", "type": "Material", "trigger": "a"}
    made.append(event | {"origin": "accepted", "model": 1})
    for _ in range(2):
        annotator.edit(documents.zinc, 0, *((None, one) for one in made), batch="twice")
    assert counts() == [(1, 1, 0, 1), (0, 0, 1, 0)]
    assert "33% accepted in bulk" in admin.get(url).text

    annotator.edit(documents.zinc, 1, (rejection, None))
    annotator.finish(documents.zinc, 2)
    reviewer.edit(documents.zinc, 1, (made[0], span("a", "corrected")))
    assert counts() == [(0, 1, 1, 0), (0, 0, 1, 0)]


def test_saving_the_settings_starts_what_they_call_for(admin, project, url, held_out):
    assert "greater than or equal to 0" in admin.post(f"{url}loop/", {"retrain_every": -1}).text
    admin.post(f"{url}loop/", {"retrain_every": 5, "blind_held_out": 1, "order_by_learning": 1})
    project.refresh_from_db()
    assert project.blind_held_out
    assert sorted(Job.objects.values_list("kind", flat=True)) == ["rank", "train"]


def test_the_page_follows_a_job_and_can_cancel_it(admin, project, url, held_out):
    jobs.announce_worker("one", ["train"])
    admin.post(f"{url}preannotate/")
    job = jobs.claim(Job.objects.get().pk)
    news = f"{url}progress/?state={admin.get(url).context['state']}"
    job.stage, job.seconds_left = "3 of 9 documents", 130
    jobs.report(job)
    answer = admin.get(news).text
    assert "About 2 minutes left" in answer and "<button" not in answer
    admin.post(f"/projects/{project.pk}/jobs/{job.pk}/cancel/")
    assert "Cancelled" in admin.get(news).text


def test_a_first_version_leads_on_to_annotating_and_shows_how_the_gold_has_grown(
    project, admin, url
):
    add_gold(project, range(20))
    learnt = made_version(project).manifest.trained_on
    add_gold(project, range(20, 25))
    page = admin.get(url).text
    assert f"On 26 gold documents. Version 1 learnt from {learnt}." in page
    assert f'href="/projects/{project.pk}/next/"' in page


def test_a_rare_decision_is_not_shown_as_none(project, admin, url):
    add_gold(project, range(20))
    made_version(project)
    project.versions.update(accepted=999, corrected=1)
    page = admin.get(url).text
    assert "&lt;1% corrected" in page and ">0% rejected" in page

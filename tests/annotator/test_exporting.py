import io
import json
import tracemalloc
import zipfile

import pytest

from annotator.models import Job
from annotator.services import exporting, importing
from annotator.services.exporting import Selection
from mlcore.annotations import Span
from mlcore.documents import Document
from mlcore.formats import Corpus, write_corpus
from workers import runner

SPAN = Span(id="T1", type="Material", fragments=((0, 3),))
NESTED = (SPAN, Span(id="T2", type="Task", fragments=((0, 9),)))


@pytest.fixture
def worked_on(project, annotator, documents):
    """Also gold in two folders, and work by the annotator: done on zinc, and begun on iron."""
    names = ("a/one", "a/b/two", "A/three", "ab/four")
    importing.import_corpus(
        project, Corpus([Document(n, f"Tin {n}", NESTED) for n in names]), gold=True
    )
    span = {"kind": "span", "id": "x", "type": "Task", "fragments": [[0, 4]]}
    for document in (documents.zinc, documents.iron):
        annotator.edit(document, 0, (None, span))
    annotator.finish(documents.zinc, 1)
    return project


def chosen(project, **choices):
    plan = exporting.plan(project, selection := Selection(**choices))
    return list(exporting.parts(project, selection, plan)[""]), plan.left_out


def export(client, project, **form):
    page = client.post(f"/projects/{project.pk}/export/", form, follow=True)
    if job := Job.objects.filter(state="queued").first():
        runner.run(job.pk)
        return Job.objects.get(pk=job.pk)
    return page


def downloaded(client, url):
    return b"".join(client.get(url).streaming_content)


def test_a_folder_holds_its_subfolders_and_no_lookalikes(worked_on):
    documents, left_out = chosen(worked_on, folder="a")
    assert ([d.name for d in documents], left_out) == (["a/one", "a/b/two"], {"outside a/": 5})
    assert exporting.folders_of(worked_on) == ["A", "a", "a/b", "ab"]


def test_a_members_work_is_complete_only_where_it_is_done(worked_on, annotator):
    documents, left_out = chosen(worked_on, member=annotator.user.pk)
    assert [(d.name, d.complete_for) for d in documents] == [("zinc", None), ("iron", frozenset())]
    assert left_out == {"not worked on by annotator": 5}
    for status, name in (("done", "zinc"), ("started", "iron")):
        (document,), _ = chosen(worked_on, member=annotator.user.pk, status=status)
        assert document.name == name


def test_texts_without_gold_leave_only_when_asked_and_with_nobodys_work(worked_on):
    assert chosen(worked_on)[1] == {"not gold": 1}
    (iron,), left_out = chosen(worked_on, status="started", with_unannotated=True)
    assert (iron.items, left_out) == (None, {"not of the status started": 6})


def test_the_page_says_what_was_left_out_and_lists_what_the_format_lost(
    worked_on, reviewer, annotator
):
    job = export(reviewer, worked_on, format="iob")
    page = reviewer.get(f"/projects/{worked_on.pk}/export/").text
    assert "Left out, as not gold: 1 document." in page and "overlapping spans: 4." in page
    url = f"/projects/{worked_on.pk}/jobs/{job.pk}/list/"
    lines = downloaded(reviewer, url).decode().splitlines()
    assert (len(lines), lines[0]) == (4, "a/one: Material “Tin” 0-3 (nested or overlapping spans)")
    assert not export(reviewer, worked_on, format="iob", column_per_type="on").result["losses"]


def test_a_split_keeps_twin_texts_together_and_repeats_with_its_seed(project, reviewer):
    twins = [Document(f"{n}{c}", f"Tin number {n}.", (SPAN,)) for c in "ab" for n in range(20)]
    importing.import_corpus(project, Corpus(twins), gold=True)

    def texts(seed):
        job = export(reviewer, project, format="jsonl", splits="on", split="60/20/20", seed=seed)
        content = downloaded(reviewer, f"/projects/{project.pk}/export/{job.pk}/")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = (archive.read(f"{part}.jsonl") for part in ("train", "dev", "test"))
            return [{json.loads(line)["text"] for line in file.splitlines()} for file in files]

    train, dev, test = texts(3)
    assert len(train) + len(dev) + len(test) == len(train | dev | test) == 21
    assert dev and test and texts(3) == [train, dev, test] != texts(4)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"splits": "on", "split": "80/30/10"}, "add up to 100"),
        ({"status": "new"}, "No document fits"),
    ],
)
def test_choices_that_give_nothing_are_refused_on_the_page(project, reviewer, form, message):
    assert message in export(reviewer, project, format="brat", **form).text


def test_memory_does_not_grow_with_the_corpus(project, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_BATCH_CHARACTERS", 200_000)
    documents = [Document(f"{n}", f"Tin {n} " + "cries " * 10_000, (SPAN,)) for n in range(150)]
    importing.import_corpus(project, Corpus(documents), gold=True)
    selection = Selection(split="80/10/10")
    tracemalloc.start()
    parts = exporting.parts(project, selection, exporting.plan(project, selection))
    report = write_corpus(parts, project.schema, tmp_path / "out.zip", "jsonl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.documents == 151 and peak < sum(len(d.text) for d in documents) / 4

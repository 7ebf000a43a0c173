from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.models import Job
from annotator.services import housekeeping, importing, jobs
from workers import runner

LEAD = {"lead.txt": "Lead sinks.", "lead.ann": "T1\tMetal 0 4\tLead"}


def work():
    for job in Job.objects.filter(state="queued"):
        runner.run(job.pk)


@pytest.fixture
def preview(project, admin):
    """Upload files, or post other fields, and give the address of the finished preview."""

    def upload(contents=None, **form):
        files = [SimpleUploadedFile(n, text.encode()) for n, text in (contents or {}).items()]
        url = admin.post(f"/projects/{project.pk}/import/", {"files": files, **form}).url
        work()
        return url

    return upload


def confirm(client, url, **form):
    page = client.post(url, form, follow=True)
    work()
    return client.get(page.request["PATH_INFO"]).text if page.redirect_chain else page.text


def test_a_preview_changes_nothing_and_errors_need_a_decision(project, admin, preview):
    url = preview(LEAD | {"bad.txt": "Tin", "bad.ann": "\nT1\tM 0 9\tTin"})
    found = admin.get(url).context["found"]
    assert (found["formats"], found["annotations"]) == ({"brat": 1}, [["span", 1]])
    assert [(p["file"], p["line"], p["error"]) for p in found["problems"]] == [("bad.ann", 2, True)]
    assert found["new_types"] == ["Metal"]
    assert "mend the files" in confirm(admin, url, becomes="gold")
    project.refresh_from_db()
    assert (project.documents.count(), project.schema.span_type("Metal")) == (3, None)
    page = confirm(admin, url, becomes="gold", skip_bad="on")
    assert "1 with new gold" in page and "Left out: bad.ann, line 2: T1" in page


@pytest.mark.parametrize("another_between", [False, True])
def test_an_import_takes_its_own_preview_s_files(project, admin, preview, another_between):
    url = preview(LEAD)
    if another_between:
        preview({"gold.txt": "Gold shines."})
    assert "1 new document; 1 with new gold" in confirm(admin, url, becomes="gold")
    assert project.documents.latest("pk").text == "Lead sinks."


def test_annotations_become_the_work_of_a_member_and_of_no_outsider(
    project, admin, annotator, outsider, preview
):
    url = preview(LEAD)
    assert "valid choice" in confirm(admin, url, becomes="member", member=outsider.user.pk)
    confirm(admin, url, becomes="member", member=annotator.user.pk)
    state = annotator.fetch(project.documents.get(name="lead"))
    assert (state["status"], state["entries"][0]["type"]) == ("started", "Metal")


def test_gold_that_differs_is_announced_and_replaced_only_when_asked(admin, documents, preview):
    url = preview({"tin.txt": "Tin cries.", "tin.ann": "T1\tTask 4 9\tcries"})
    assert "1 with gold that differs" in admin.get(url).text
    for form, kind in (({}, "Material"), ({"replace": "on"}, "Task")):
        confirm(admin, url, becomes="gold", **form)
        assert admin.fetch(documents.tin)["entries"][0]["type"] == kind


def test_a_column_is_chosen_and_the_others_become_metadata(project, admin, preview):
    url = preview(
        {"a.csv": "name,aim,items\nlead,To see if it sinks.,<b>It sinks</b> at once here."}
    )
    assert "until a column is chosen" in admin.get(url).text
    url = admin.post(url, {"column": "aim"}).url
    work()
    assert "/import/" in admin.post(url, {"column": "items"}).url
    assert not Job.objects.filter(kind="import").exists()
    confirm(admin, url, column="aim")
    state = admin.fetch(project.documents.get(name="lead"))
    assert (state["text"], list(state["meta"])) == ("To see if it sinks.", ["items"])
    assert "&lt;b&gt;It sinks" in admin.get(project.get_absolute_url()).text


def test_pasted_text_is_named_by_its_words_and_can_be_split(project, admin, preview):
    confirm(admin, preview(text="Lead sinks.\r\nIt is soft.\r\n\r\nGold shines.", split="on"))
    assert sorted(project.documents.order_by("pk").values_list("name", "text")[3:]) == [
        ("gold-shines", "Gold shines."),
        ("lead-sinks-it-is-soft", "Lead sinks.\nIt is soft."),
    ]


def test_a_nul_is_refused_in_a_text_and_kept_elsewhere_on_any_database(project, admin, preview):
    lines = ['{"text": "a\\u0000b"}', '{"text": "Cu", "k\\u0000": "v\\u0000"}']
    url = preview({"a.jsonl": "\n".join(lines), "b.txt": "Zinc\0 melts at a low heat."})
    problems = admin.get(url).context["found"]["problems"]
    assert [p["file"] for p in problems if "NUL" in p["message"]] == ["a.jsonl", "b.txt"]
    assert "1 new document" in confirm(admin, url, skip_bad="on")
    assert project.documents.get(text="Cu").meta == {"k\0": "v\0"}


def test_a_cancelled_import_stops_between_batches_and_a_second_completes_it(
    project, admin, preview, monkeypatch
):
    batches = importing.batches

    def cancelled_midway(documents):
        yield from batches(documents[:1])
        jobs.cancel(Job.objects.get(kind="import"))
        yield from batches(documents[1:])

    url = preview({"a.txt": "Cu", "b.txt": "Ni"})
    with monkeypatch.context() as patch:
        patch.setattr(importing, "batches", cancelled_midway)
        assert "Saved 1 of 2 documents. Importing the same files again" in confirm(admin, url)
    assert project.documents.count() == 4
    assert "1 new document; 1 already in the project" in confirm(admin, url)


def test_an_upload_outlasts_its_preview_while_an_import_waits_for_it(project, admin, preview):
    admin.post(preview(LEAD), {"becomes": "gold"})
    long_ago = timezone.now() - housekeeping.KEEP_FILES - timedelta(hours=1)
    Job.objects.filter(kind="preview").update(heard_at=long_ago)
    housekeeping.tidy()
    work()
    assert Job.objects.get().state == "done"


def test_a_reviewer_cannot_read_the_problems_of_an_upload(project, reviewer, admin, preview):
    preview({"a.pdf": "%PDF"})
    url = f"/projects/{project.pk}/jobs/{Job.objects.get().pk}/list/"
    assert (reviewer.get(url).status_code, admin.get(url).status_code) == (404, 200)


def test_a_preview_with_no_document_says_what_to_mend(admin, preview):
    page = admin.get(preview({"bad.txt": "Tin", "bad.ann": "T1\tM 0 9\tTin"})).text
    assert "No document could be read" in page and "bad.ann" in page

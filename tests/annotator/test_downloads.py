"""Who gets a stored file, and what no download can be."""

from django.core.files.storage import default_storage

from annotator.services import projects
from mlcore.formats.writing import FORMATS
from tests.annotator import team


def exported(project, person, format_name="jsonl"):
    person.post(f"/projects/{project.pk}/export/", {"format": format_name})
    team.work()
    return project.jobs.filter(kind="export").latest("pk")


def test_a_file_goes_only_to_its_own_project_s_present_members(project, reviewer, outsider):
    job, theirs = exported(project, reviewer), projects.create("Theirs", outsider.user)
    url = f"/projects/{project.pk}/export/{job.pk}/"
    assert b"Tin cries" in reviewer.get(url).getvalue()
    assert outsider.get(f"/projects/{theirs.pk}/export/{job.pk}/").status_code == 404
    assert outsider.get(f"/projects/{theirs.pk}/jobs/{job.pk}/list/").status_code == 404
    reviewer.user.memberships.all().delete()
    assert reviewer.get(url).status_code == 404


def test_a_file_that_is_lost_is_not_found(project, reviewer):
    job = exported(project, reviewer)
    default_storage.delete(job.result["file"])
    assert reviewer.get(f"/projects/{project.pk}/export/{job.pk}/").status_code == 404


def test_no_export_is_a_file_that_a_spreadsheet_opens_or_a_browser_shows(project, reviewer):
    """A format that is one needs its cells guarded against formulas first."""
    for name in FORMATS:
        job = exported(project, reviewer, name)
        answer = reviewer.get(f"/projects/{project.pk}/export/{job.pk}/")
        assert answer.getvalue() and answer["Content-Disposition"].startswith("attachment")
        assert job.result["name"].endswith((".zip", ".jsonl", ".iob", ".bioes"))

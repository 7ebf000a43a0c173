"""Likely mistakes in the gold."""

import pytest
from msgspec.structs import replace

from annotator.models import Job
from annotator.services import consistency, doubts, exporting, indexing
from mlcore.annotations import Span
from tests.annotator.made_versions import ETCHING, ZINC, add_doubt, add_gold, made_version
from workers import runner


@pytest.fixture
def url(project):
    return f"/projects/{project.pk}/models/mistakes/"


def test_the_check_finds_what_was_planted_and_each_leaves_once_corrected(
    project, admin, url, settings
):
    settings.SPACY_MODEL = "blank:en"
    planted = {
        "spurious": (ZINC,),
        "label": (replace(ZINC, type="Process"), ETCHING),
        "boundary": (replace(ZINC, fragments=((0, 4),)), ETCHING),
        "missed": (ZINC, ETCHING, Span(id="T3", type="Task", fragments=((11, 16),))),
    }
    for number, items in enumerate(planted.values()):
        add_gold(project, [number], items)
    add_gold(project, range(4, 60))
    made_version(project, preset="classic")
    admin.post(url)
    runner.run(Job.objects.get().pk)

    def listed():
        found = doubts.standing(project).exclude(document__name="tin")
        return sorted(found.values_list("document__name", "kind"))

    expected = [(f"d{number}", kind) for number, kind in enumerate(planted)]
    assert listed() == expected
    assert f"/{project.documents.get(name='d0').pk}/review/#at=17-24" in admin.get(url).text
    for number in range(4):
        add_gold(project, [number], replace=True)
        assert listed() == expected[number + 1 :]


def test_a_doubt_outlasts_other_edits_and_a_dismissal_outlasts_other_checks(project, admin, url):
    add_gold(project, [0])
    doubt = add_doubt(project.documents.get(name="d0"))
    add_gold(project, [0], (ZINC,), replace=True)
    assert admin.get(url).context["total"] == 1
    admin.post(f"{url}{doubt.pk}/")
    assert doubts.replace_all(project, [doubt]) == admin.get(url).context["total"] == 0
    admin.post(f"{url}{doubt.pk}/", {"restore": ""})
    assert admin.get(url).context["total"] == 1


def test_too_little_gold_is_not_checked(admin, url):
    assert "finish 9 more" in admin.post(url, follow=True).text
    assert not Job.objects.exists()


def test_a_document_that_is_deleted_while_the_gold_is_read_is_left_out(project, admin, monkeypatch):
    add_gold(project, range(3))
    indexing.take_all(project, lambda *_: None)
    read = exporting.with_ids

    def after_a_deletion(*arguments):
        admin.act(project, "delete", project.documents.get(name="d1"))
        return read(*arguments)

    monkeypatch.setattr(exporting, "with_ids", after_a_deletion)
    places, _ = consistency.places_of(project, "Zinc oxide")
    named = [(project.documents.get(pk=one.document_id).name, one.document.name) for one in places]
    assert named == [("d0", "d0"), ("d2", "d2")]

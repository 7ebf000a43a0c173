"""Which versions go live by themselves."""

from itertools import count, islice

import pytest
from msgspec.structs import replace

from annotator.models import ModelVersion
from annotator.services import held_out, schemas, training
from mlcore.evaluation.scoring import score
from mlcore.schema import SpanType
from mlcore.training.holdout import is_held_out
from tests.annotator.made_versions import ETCHING, ZINC, add_gold, made_version, mislabelling


def live(project):
    project.refresh_from_db()
    return project.active_model.number


@pytest.fixture
def enough(project):
    add_gold(project, range(60))
    return project


def test_a_first_version_goes_live_however_bad_and_a_better_one_follows(enough):
    made_version(enough, mislabelling)
    assert live(enough) == 1
    assert "better than version 1" in made_version(enough).verdict
    assert live(enough) == 2


def test_a_worse_version_is_held_back_until_someone_makes_it_live(enough, admin):
    made_version(enough)
    worse = made_version(enough, mislabelling)
    assert worse.held_back and "F1 0.0 against 100.0" in worse.verdict
    assert live(enough) == 1
    admin.post(f"/projects/{enough.pk}/models/2/activate/")
    assert live(enough) == 2


def test_the_scores_from_the_errors_are_those_of_scoring(enough):
    def slips(document):
        shorter, other = replace(ZINC, fragments=((0, 4),)), replace(ETCHING, type="Task")
        return [(shorter, other), (ZINC,), (*document.items, replace(other, id="T3"))][next(n) % 3]

    n = count()
    version = made_version(enough, slips)
    now = held_out.HeldOut(enough)
    results = now.results(version)
    scored = [score([one], enough.schema) for _, one in now.predictions(version, list(results))]
    assert [result.scores for result in results.values()] == scored and len(scored) > 2


def test_a_slip_in_one_document_is_noise(enough):
    made_version(enough)
    slips = iter([()])
    version = made_version(enough, lambda document: next(slips, document.items))
    assert "within noise" in version.verdict and live(enough) == 2


def test_only_documents_that_both_held_out_count(enough):
    first = made_version(enough)
    add_gold(enough, range(60, 300))

    def bad_on_new_gold(document):
        return document.items if document.name == "tin" or int(document.name[1:]) < 60 else ()

    second = made_version(enough, bad_on_new_gold)
    assert f"the {first.manifest.held_out} documents" in second.verdict and live(enough) == 2


def test_both_are_scored_against_the_gold_as_it_is_now(enough):
    first = made_version(enough)
    assert held_out.HeldOut(enough).results(first)
    add_gold(enough, range(60), (replace(ZINC, type="Task"), ETCHING), replace=True)
    assert "better than version 1" in made_version(enough).verdict


def test_a_removed_type_counts_against_nobody(enough):
    schemas.save_type(enough, tool := SpanType(name="Tool"), is_new=True)
    extra = replace(ZINC, id="T9", type="Tool")
    first = made_version(enough, lambda document: (*document.items, extra))
    schemas.remove_type(enough, tool)
    results = held_out.HeldOut(enough).results(first).values()
    assert {result.scores.overall.f1 for result in results} == {1}


def test_a_text_held_out_only_while_the_project_was_small_is_not_compared(project):
    learnt = (n for n in count() if not is_held_out(f"Zinc oxide needs etching, try {n}."))
    add_gold(project, islice(learnt, 10))
    first = made_version(project)
    add_gold(project, range(100, 160))
    second = made_version(project, mislabelling)
    now = held_out.HeldOut(project)
    assert len(now.results(first)) == 1
    assert held_out.compare(now.results(second), now.results(first))[0] == 0
    assert "too few" in second.verdict and live(project) == 2


def test_an_uploaded_version_is_never_scored_and_displaces_none(enough):
    made_version(enough)
    training.register(ModelVersion(project=enough, folder="models/other", uploaded=True))
    assert live(enough) == 1

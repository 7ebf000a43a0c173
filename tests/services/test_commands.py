"""The commands, as processes, with no server running."""

import json
import os
import shutil

import pytest

from mlcore.annotations import Relation, spans_of
from mlcore.formats import read_corpus
from tests.site import ROOT, Site

LABELLED = ROOT / "annotator/demo/labelled"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Trained with no parser, as on a closed network."""
    site = Site(tmp_path_factory.mktemp("commands"), GLOSSATOR_SPACY_MODEL="blank:en")
    site.run("import", "demo", LABELLED, "--gold")
    site.training = site.run("train", "demo")
    return site


def test_train_reports_held_out_scores_and_the_missing_parser(trained):
    assert (
        "Version 1 went live" in trained.training.stdout and "All spans" in trained.training.stdout
    )
    assert "parser" in trained.training.stderr


def test_predict_ignores_the_annotations_of_its_input(trained, tmp_path):
    shutil.copytree(LABELLED, tmp_path / "in")
    for path in (tmp_path / "in").glob("*.ann"):
        path.write_text("not even brat")
    trained.run("predict", "demo", tmp_path / "in", tmp_path / "out")
    scores = json.loads(trained.run("evaluate", LABELLED, tmp_path / "out", "--json").stdout)
    assert scores["documents"] == 32
    assert scores["spans"]["f1"] > 0.7 and scores["relations"]["tp"] > 0


def test_predict_keeps_given_spans_and_pairs(trained, tmp_path):
    def given(folder):
        return [
            (spans_of(d.items), {(r.source, r.target) for r in d.items if isinstance(r, Relation)})
            for d in read_corpus([folder]).documents
        ]

    trained.run("predict", "demo", LABELLED, tmp_path / "out", "--given", "pairs")
    for (spans, pairs), (gold_spans, gold_pairs) in zip(
        given(tmp_path / "out"), given(LABELLED), strict=True
    ):
        assert spans == gold_spans and pairs >= gold_pairs


@pytest.mark.parametrize("out", ["out", "out.zip", "out.jsonl"])
def test_export_and_convert_give_back_what_went_in(trained, tmp_path, out):
    format_name = "jsonl" if out.endswith("jsonl") else "brat"
    trained.run("export", "DEMO", tmp_path / out, "--format", format_name)
    trained.run("convert", tmp_path / out, tmp_path / "again", "--format", "brat")
    assert read_corpus([tmp_path / "again"]).documents == read_corpus([LABELLED]).documents


def test_convert_needs_no_data_folder_and_says_what_iob_lost(new_site):
    done = new_site.run("convert", LABELLED, "out.iob", "--format", "iob")
    assert "relations: " in done.stderr
    assert (new_site.folder / "out.iob").read_text().count("-DOCSTART-") == 32
    assert not (new_site.folder / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "new", "missing"], "no file or folder missing"),
        (["import", "new", "bad"], "a.ann, line 1"),
        (["export", "new", "out", "--format", "iob"], "no project called new"),
        (["predict", "demo", "bad", "bad"], "bad is not empty"),
        (["evaluate", LABELLED, "bad/other.txt"], "no text in common"),
    ],
)
def test_a_failure_is_one_clear_line(trained, arguments, cause):
    (trained.folder / "bad").mkdir(exist_ok=True)
    for name, content in {"a.txt": "Cu", "a.ann": "T1\tM 0 9\tCu", "other.txt": "Ni"}.items():
        (trained.folder / "bad" / name).write_text(content)
    done = trained.run(*arguments, check=False)
    assert done.returncode == 1
    assert cause in done.stderr and done.stderr.count("\n") == 1


def test_scienceie_goes_in_and_comes_out_intact(new_site, corpora):
    def contents(folder):
        """Read without the product's reader: texts as bytes, and annotation lines as words."""
        texts = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.txt")}
        return texts, {
            path.relative_to(folder): [
                line.split() for line in path.read_text().split("\n") if line.strip()
            ]
            for path in folder.rglob("*.ann")
        }

    new_site.run("import", "scienceie", corpora / "scienceie", "--gold")
    new_site.run("export", "scienceie", "out", "--format", "brat")
    texts, annotations = contents(new_site.folder / "out")
    assert len(texts) == 500
    assert (texts, annotations) == contents(corpora / "scienceie")


def test_predict_names_given_span_types_that_the_project_lacks(trained, tmp_path):
    (tmp_path / "a.iob").write_text("Copper\tB-Metal\nmelts\tB-Process\n")
    done = trained.run("predict", "demo", tmp_path / "a.iob", tmp_path / "out", "--given", "spans")
    assert "may get no links: Metal." in done.stderr


def test_a_data_folder_that_exists_keeps_its_files_and_gets_none_that_others_can_read(new_site):
    data = new_site.folder / "data"
    (results := data / "scratch" / "results").mkdir(parents=True)
    os.utime(results, (0, 0))
    new_site.run("import", "demo", LABELLED)
    new_site.run("shell", "-c", "from annotator.services.housekeeping import tidy; tidy()")
    assert results.exists()
    assert (data / "glossator.sqlite3").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", "postgres://user:pass/word@localhost/name"),
        ("CELERY_BROKER_URL", "localhost:6379"),
        ("GLOSSATOR_CACHE_MB", "2GB"),
    ],
)
def test_a_mistyped_setting_is_one_clear_line(tmp_path, name, value):
    done = Site(tmp_path, **{name: value}).run("export", "demo", "out", check=False)
    assert done.stderr.startswith(f"glossator: {name}") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("name", ["serve", "convert", "import"])
def test_help_describes_a_command_whether_or_not_it_is_djangos(new_site, name):
    assert new_site.run("help", name).stdout.startswith(f"usage: glossator {name}")


def test_the_first_admin_can_be_made_on_an_empty_data_folder(new_site):
    new_site.run("createsuperuser", "--noinput", "--username=lead", "--email=lead@example.org")
    code = "print(User.objects.get(is_superuser=True))"
    assert new_site.run("shell", "-c", code).stdout.split()[-1] == "lead"

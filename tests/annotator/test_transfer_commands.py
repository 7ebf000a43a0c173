import pytest
from django.core.management import call_command

from annotator.models import Project
from mlcore.cli import commands
from mlcore.errors import UserError
from mlcore.formats import read_corpus


@pytest.fixture
def folder(project, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.services.site.migrate", lambda: None)
    (tmp_path / "in").mkdir()
    for number in range(30):
        (tmp_path / f"in/{number}.txt").write_text(f"Ni film {number}")
        (tmp_path / f"in/{number}.ann").write_text("T1\tMetal 0 2\tNi\nT2\tPart 0 7\tNi film")
    return tmp_path


def test_a_preview_creates_nothing(project, folder, capsys):
    call_command("import", "Films", folder / "in", "--preview")
    assert "Annotations: 60 spans.\nNew types: Metal, Part." in capsys.readouterr().out
    assert list(Project.objects.all()) == [project]


def test_a_bad_configuration_leaves_the_schema_as_it_was(project, folder):
    (folder / "in/annotation.conf").write_text("[entities]\nMetal\nThin film\n")
    with pytest.raises(UserError, match=r"annotation\.conf, line 3"):
        call_command("import", "Metals", folder / "in")
    assert Project.objects.get().schema == project.schema


def test_a_members_work_goes_in_and_comes_out_with_its_losses_listed(folder, annotator, capsys):
    with pytest.raises(UserError, match="Choose from: annotator"):
        call_command("import", "Metals", folder / "in", "--member", "nobody")
    call_command("import", "Metals", folder / "in", "--member", "Annotator")
    options = ("--member", "annotator", "--losses", folder / "lost.txt")
    call_command("export", "Metals", folder / "out.bioes", *options)
    assert "Left out, as not worked on by annotator: 3 documents." in capsys.readouterr().out
    assert (folder / "out.bioes").read_text().count("film\tE-Part") == 30
    assert len((folder / "lost.txt").read_text().splitlines()) == 30


def test_convert_splits_and_shows_the_first_losses(folder, capsys):
    out = folder / "out"
    commands.run(["convert", f"{folder}/in", str(out), "--format", "iob", "--split", "80/10/10"])
    assert "...and 10 more. --losses FILE lists them all." in capsys.readouterr().err
    sizes = {path.name: len(read_corpus([path]).documents) for path in out.iterdir()}
    assert sizes == {"train.iob": 24, "dev.iob": 3, "test.iob": 3}


def test_a_preview_tells_of_texts_that_are_there_under_other_names(folder, capsys):
    call_command("import", "Metals", folder / "in")
    (folder / "in/0.txt").rename(folder / "in/zero.txt")
    (folder / "in/0.ann").unlink()
    call_command("import", "Metals", folder / "in", "--preview")
    assert "under other names, and would be added again: 1." in capsys.readouterr().out


def test_the_list_of_losses_appears_only_with_the_export_and_may_lie_inside_it(folder):
    out, lost = folder / "out", folder / "out/lost.txt"
    command = ["convert", f"{folder}/in", str(out), "--losses", str(lost), "--split", "80/10/10"]
    with pytest.raises(UserError, match="needs the format iob"):
        commands.run([*command, "--column-per-type"])
    assert not out.exists()
    commands.run([*command, "--format", "iob"])
    assert len(lost.read_text().splitlines()) == 30


def test_an_extension_that_is_never_written_does_not_become_a_folder_of_brat(folder):
    with pytest.raises(UserError, match=r"No format is written as \.json"):
        commands.run(["convert", f"{folder}/in", f"{folder}/gold.json"])


def test_predict_reads_the_column_that_it_is_given(folder, monkeypatch):
    monkeypatch.setattr(Project, "active_model", "any")
    (folder / "a.csv").write_text("aim,result\nCu,Ni")
    with pytest.raises(UserError, match="no column “method”"):
        call_command("predict", "Metals", folder / "a.csv", folder / "out", "--column", "method")


OVERLAP_RULE = "[entities]\nA\n[relations]\n<OVERLAP> Arg1:A, Arg2:A, <OVL-TYPE>:equal\n"


def test_a_projects_overlap_rules_do_not_forbid_the_nesting_of_new_types(folder, capsys):
    (rules := folder / "rules").mkdir()
    (rules / "annotation.conf").write_text(OVERLAP_RULE)
    call_command("import", "Films", rules)
    call_command("import", "Films", folder / "in")
    assert "breaks the schema" not in capsys.readouterr().err
    call_command("import", "Metals", rules)
    assert "other rules for overlaps than the files" in capsys.readouterr().err

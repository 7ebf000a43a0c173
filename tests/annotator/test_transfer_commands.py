import pytest
from django.core.management import call_command

from annotator.models import Project
from mlcore import commands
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

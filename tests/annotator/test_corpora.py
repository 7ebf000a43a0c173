"""The public corpora go in and come out by command, as another library's brat reader sees them."""

from collections import Counter

import pytest
from bioc import brat
from django.core.management import call_command


def contents(folder):
    found = {}
    for path in folder.rglob("*.txt"):
        lines = path.with_suffix(".ann").read_text().split("\n")
        # bioc cannot read a tab inside a quoted text.
        fields = ([f.replace("\t", " ") for f in line.split("\t", 2)] for line in lines)
        document = brat.loads_ann("\n".join(map("\t".join, fields)))
        found[path.relative_to(folder)] = (
            path.read_bytes(),
            Counter(map(said, document.annotations)),
        )
    return found


def said(annotation):
    fields = vars(annotation) | {"text": getattr(annotation, "text", "").split()}
    return repr({k: sorted(v) if k in ("locations", "argids") else v for k, v in fields.items()})


@pytest.mark.parametrize(("name", "documents"), [("scienceie", 500), ("wet-lab", 497)])
def test_an_export_has_the_texts_and_annotations_that_went_in(
    db, corpora, tmp_path, monkeypatch, name, documents
):
    monkeypatch.setattr("annotator.services.site.migrate", lambda: None)
    call_command("import", name, corpora / name, "--gold")
    call_command("export", name, tmp_path / "out", "--format", "brat")
    exported, original = contents(tmp_path / "out"), contents(corpora / name)
    assert len(exported) == documents
    assert [path for path in original if exported[path] != original[path]] == []

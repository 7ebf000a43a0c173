import json

import pytest

from mlcore.cli import commands


@pytest.fixture
def evaluate(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("(ZnO) coats  the U.S. mint.\r\nIL-2 too.", newline="")
    spans = "T1\tM 1 4\tZnO\nT2\tPlace 17 26\tU.S. mint\nT3\tM 29 33\tIL-2\n"
    (tmp_path / "a.ann").write_text(spans + "R1\tOn Arg1:T1 Arg2:T2\n")
    tags = "( O,ZnO B-M,) O,coats B-Act,the O,U.S. B-Place,mint I-Place,. O,,IL-2 O,too O,. O"
    (tmp_path / "b.iob").write_text(tags.replace(",", "\n"))

    def run(gold, predicted):
        commands.run(["evaluate", str(tmp_path / gold), str(tmp_path / predicted), "--json"])
        scores = json.loads(capsys.readouterr().out)
        return [[scores[kind][n] for n in ("tp", "fp", "fn")] for kind in ("spans", "relations")]

    return run


def test_texts_that_differ_only_in_spacing_are_compared(evaluate):
    assert evaluate("a.txt", "b.iob") == [[2, 1, 1], [0, 0, 1]]


def test_iob_gold_judges_every_span_and_no_relation(evaluate):
    assert evaluate("b.iob", "a.txt") == [[2, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(("out", "start"), [("out.jsonl", '{"format"'), ("out.IOB", "-DOCSTART-")])
def test_with_no_format_the_extension_decides(tmp_path, out, start):
    (tmp_path / "a.txt").write_text("Zinc melts.")
    commands.run(["convert", str(tmp_path / "a.txt"), str(tmp_path / out)])
    assert (tmp_path / out).read_text().startswith(start)

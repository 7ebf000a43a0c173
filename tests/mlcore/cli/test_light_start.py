"""torch and spaCy take seconds to import, and these commands need neither."""

import subprocess
import sys

import pytest

RUN = """
import sys
from webapp.cli import main
main()
print(sorted({'django', 'numpy', 'spacy', 'torch'} & sys.modules.keys()))
"""


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        *(f"convert a.txt out.{name}" for name in ("jsonl", "iob")),
        "convert a.txt out.zip --format brat",
        "evaluate a.txt a.txt",
    ],
)
def test_a_command_with_no_model_imports_nothing_heavy(tmp_path, line):
    (tmp_path / "a.txt").write_text("Zinc melts.")
    (tmp_path / "a.ann").write_text("T1\tMetal 0 4\tZinc\n")
    command = [sys.executable, "-c", RUN, *line.split()]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()[-1] == "[]"

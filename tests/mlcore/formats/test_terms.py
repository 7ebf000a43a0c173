import io

import pytest

from mlcore.formats.sources import SourceFile
from mlcore.formats.terms import read_typed_terms

TYPED = {"1,2-dioxane": "Material", "laser ablation": "Process"}
PLAIN = dict.fromkeys(TYPED, "")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "1,2-dioxane\r\n\r\n laser  ablation", PLAIN),
        ("a.csv", 'Term\n"1,2-dioxane"\nlaser ablation\n', PLAIN),
        ("a.csv", "1,2-dioxane\nlaser ablation\n", PLAIN),
        ("a.tsv", "1,2-dioxane\tMaterial\t7\nlaser ablation\tProcess\t2\n", TYPED),
        ("a.csv", '\ufeff"1,2-dioxane",Material\nlaser ablation, Process\n', TYPED),
        ("a.txt", "1,2-dioxane,Material\nlaser ablation,Process\n", TYPED),
        ("a.csv", "sep=;\n1,2-dioxane;Material\nlaser ablation;Process\n", TYPED),
        (
            "a.csv",
            "My list\n\nId;Label;Term\n1;Material;1,2-dioxane\n2;Process;laser ablation",
            TYPED,
        ),
        ("a.tsv", "Material\t1,2-dioxane\nProcess\tlaser ablation\n", TYPED),
        ("a.txt", '"open quote\nzinc', {'"open quote': "", "zinc": ""}),
    ],
)
def test_a_list_is_read_as_people_save_it(name, content, expected):
    data = content.encode()
    file = SourceFile(name, len(data), lambda: io.BytesIO(data))
    assert read_typed_terms(file, {"material", "process"}) == expected

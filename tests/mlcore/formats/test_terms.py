import io

import pytest

from mlcore.formats import BadFilesError
from mlcore.formats.sources import SourceFile, file_on_disk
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


def terms_in(name, content):
    data = content.encode()
    return read_typed_terms(SourceFile(name, len(data), lambda: io.BytesIO(data)), {"material"})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Metals of the lab\n\nzinc\niron\ntin\n", ""),
        ("Metals\nMarch 2024\n\nzinc\niron\ntin\n", ""),
        ("Metals\n\nTerm\nzinc\niron\ntin\n", ""),
        ("Metals,\nzinc,Material\niron,Material\ntin,Material\n", "Material"),
        ('"Metals, 2024"\nzinc,Material\niron,Material\ntin,Material\n', "Material"),
        ("Metals\nMaterial\tzinc\nMaterial\tiron\nMaterial\ttin\n", "Material"),
        ("Metals\nzinc;Element\niron;Element\ntin;Element\n", "Element"),
    ],
)
def test_a_title_above_a_list_is_no_term(content, expected):
    assert terms_in("a.csv", content) == dict.fromkeys(["zinc", "iron", "tin"], expected)


@pytest.mark.parametrize(
    "content",
    [
        "lead\nzinc\niron\ntin\n",
        "lead\n\nzinc\n\niron\n\ntin\n",
        "lead\n\nzinc\niron\n\ntin\n",
        "lead\nzinc,Material\niron\ntin,Material\n",
        "lead,Material\n\nzinc,Material\niron,Material\ntin,Material\n",
        "lead,Element\nzinc,Material\niron,Material\ntin,Material\n",
    ],
)
def test_a_first_term_is_not_taken_for_a_title(content):
    assert list(terms_in("a.csv", content)) == ["lead", "zinc", "iron", "tin"]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), ("", "no terms"), ("term,type\n", "no terms")]
)
def test_a_missing_or_empty_file_is_not_a_list_that_could_replace_another(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.csv").write_text(content)
    with pytest.raises(BadFilesError, match=cause):
        read_typed_terms(file_on_disk(tmp_path / "a.csv", "a.csv"))

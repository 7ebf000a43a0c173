import pytest

from mlcore.formats import BadFilesError

WORDS = ("Zinc", "oxide", "'s", "pale", ".")


def sentence(last_cells, text="# text = Zinc oxide's pale.\n"):
    rows = [
        f"{number}\t{word}\t{word.lower()}\tX\t_\t_\t0\tdep\t_\t{cell}\n"
        for number, (word, cell) in enumerate(zip(WORDS, last_cells, strict=True), 1)
    ]
    rows.insert(1, "2-3\toxide's" + "\t_" * 8 + "\n")
    rows.insert(5, "4.1\tis" + "\t_" * 8 + "\n")
    return f"# sent_id = 1\n{text}{''.join(rows)}\n"


@pytest.mark.parametrize(
    "cells",
    [
        ["NER=B-Oxide", "SpaceAfter=No|NER=I-Oxide", "NER=O", "NER=O", "NER=O"],
        ["name=B-Oxide", "name=I-Oxide|SpaceAfter=No", "_", "SpaceAfter=No", "_"],
        ["NE=Oxide", "NE=Oxide", "_", "_", "_"],
        ["B-Oxide", "E-Oxide", "O", "O", "O"],
        ["_\tB-Oxide", "SpaceAfter=No\tI-Oxide", "_\t*", "_\t_", "_\tO"],
    ],
)
@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt"])
def test_entity_tags_are_read_from_the_last_column_or_after_it(read, said, name, cells):
    first, second = read({name: f"# newdoc id = x\n{sentence(cells)}" * 2}).documents
    assert (first.text, second.name) == ("Zinc oxide 's pale .\n", "a-00002")
    assert said(first) == said(second) == [("Oxide", "Zinc oxide")]


def test_a_treebank_with_no_entity_tags_arrives_as_unannotated_text(read):
    cells = ["Name=Zinc|Entity=(e1-substance", "SpaceAfter=No", "_", "SpaceAfter=No", "_"]
    corpus = read({"a.conllu": sentence(cells) + sentence(cells, text="")})
    assert [(one.text, one.items) for one in corpus.documents] == [
        ("Zinc oxide's pale.\n" * 2, None)
    ]
    assert "no entity tags" in corpus.remarks()[0]


def test_a_line_with_too_few_columns_is_named(read):
    with pytest.raises(BadFilesError, match=r"^a\.conllu, line 11: Expected CoNLL-U's 10 columns"):
        read({"a.conllu": sentence("_" * 5) + "1 Tin tin X _ _ 0 root _ _\n"})

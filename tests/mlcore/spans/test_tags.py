import pytest

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.spans.tags import marks_of, tags_for
from tests.mlcore.marked_text import marked


@pytest.mark.parametrize(
    ("source", "complete_for", "expected"),
    [
        ("a {Task b c d} {Task e} {Material f}", None, "OBIESO"),
        ("{Task a {Task b}} c", None, "BEO"),
        ("a {Task fos}sil c", None, "O?O"),
        ("a {Task b }c", None, "OSO"),
        ("a b {Task c} d e", frozenset(), "?OSO?"),
        ("a b {Material c} d e", frozenset({"Material"}), "?????"),
    ],
)
def test_tokens_are_tagged_only_where_the_gold_is_clear(source, complete_for, expected):
    (analysis,) = analyse([marked(source, complete_for=complete_for)], load_pipeline("blank:en"))
    assert "".join(tag or "?" for tag in tags_for(analysis, marks_of(analysis), "Task")) == expected

import pytest

from mlcore.annotations import references_of, spans_of
from mlcore.formats import read_corpus


@pytest.fixture
def folder_of(tmp_path):
    """Write files, given as text or bytes by their relative paths, and give their folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "in"

    return write


@pytest.fixture
def read(folder_of):
    return lambda files, **options: read_corpus([folder_of(files)], **options)


@pytest.fixture
def said():
    """A document's items as tuples of their type and the words that they point to."""

    def describe(document):
        words = {span.id: span.quote(document.text) for span in spans_of(document.items)}
        return [
            (item.type, *(words[key] for key in references_of(item) or [item.id]))
            for item in document.items
        ]

    return describe

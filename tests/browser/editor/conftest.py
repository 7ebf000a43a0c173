import pytest

from mlcore.documents import Document
from tests.browser.editor.driver import Editor
from tests.browser.editor.samples import ITEMS, SCHEMA, TEXT

_COPIES = 40


@pytest.fixture(scope="session")
def spare_documents(site):
    """Copies of the sample that no test has touched, since adding a project takes a second."""

    def copies(items, gold):
        while True:
            documents = [Document(f"copy-{n:02}", TEXT, items) for n in range(_COPIES)]
            guidelines = "# Rules\n\nMark **whole** phrases."
            # Every other one, so that a test may go on to the next document.
            yield from site.add_project(documents, SCHEMA, gold, guidelines).urls[::2]

    return {
        "blank": copies(None, gold=True),
        "annotated": copies(ITEMS, gold=True),
        "suggested": copies(ITEMS, gold=False),
    }


@pytest.fixture
def blank(page, spare_documents):
    return Editor(page).open(next(spare_documents["blank"]))


@pytest.fixture
def annotated(page, spare_documents):
    return Editor(page).open(next(spare_documents["annotated"]))


@pytest.fixture
def suggested(page, spare_documents):
    return Editor(page).open(next(spare_documents["suggested"]))


@pytest.fixture
def open_text(page, site):
    def open_in_new_project(text, items=None, schema=SCHEMA, gold=True):
        project = site.add_project([Document("text", text, items)], schema, gold)
        return Editor(page).open(project.urls[0])

    return open_in_new_project

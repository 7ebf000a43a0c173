"""Text that other tools get wrong."""

import pytest

from mlcore.documents import Document
from tests.browser.editor.driver import Editor, centre
from tests.browser.editor.samples import SCHEMA, span

TEXTS = {
    "astral": ("Let 𝛼 scale graphene.", "graphene", "graphene"),
    "graphemes": ("A 👩‍🔬 at the cafe\u0301 melts zinc.", "zinc", "zinc"),
    "accent": ("The cafe\u0301 is open.", "cafe", "cafe\u0301"),
    "crlf": ("Zinc melts.\r\nIron rusts.", "Iron", "Iron"),
    "line break": ("By laser\r\nablation.", "laserablation", "laser\r\nablation"),
    "no-break spaces": ("Add 5\xa0mg\xa0\xa0NaCl now.", "mg\xa0", "mg"),
    "two spaces": ("A thin  film grows.", "thin  film", "thin  film"),
    "trailing space": ("In argon gas.", "argon ", "argon"),
    "only spaces": ("In argon      gas.", "      ", None),
    "markup": ("A <b>tag</b> &amp; </script> zinc.", "zinc", "zinc"),
}


@pytest.fixture(scope="module")
def urls(site):
    project = site.add_project([Document(name, row[0]) for name, row in TEXTS.items()], SCHEMA)
    return dict(zip(TEXTS, project.urls, strict=True))


@pytest.mark.parametrize("name", TEXTS)
def test_a_selection_is_stored_in_code_points(page, urls, name):
    _, selected, stored = TEXTS[name]
    editor = Editor(page).open(urls[name])
    editor.mark(selected, "m")
    assert editor.spans() == ([("Material", stored)] if stored else [])


def test_a_span_after_an_astral_character_is_drawn_on_its_word(open_text):
    text = TEXTS["astral"][0]
    editor = open_text(text, (span("T1", "graphene", text=text),))
    (left, _), (right, _) = editor.ends_of("graphene")
    assert centre(editor.labels)[0] == pytest.approx((left + right) / 2, abs=2)


def test_labels_keep_the_order_of_hebrew_and_arabic_words(open_text):
    lines = ["אבץ ברזל נחושת כסף", "The words زنك حديد نحاس فضة are metals."]
    text, words = "\n".join(lines), [lines[0].split(), lines[1].split()[2:6]]
    labelled = [word for line in words for word in line[1:3]]
    editor = open_text(text, tuple(span(word, word, text=text) for word in labelled))
    # The first letter is left out, since an edge between two directions has two places.
    middles = {word: editor.ends_of(word[1:])[0][0] for line in words for word in line}
    for line in words:
        assert sorted(line, key=middles.get, reverse=True) == line
    for word in labelled:
        (right, _), (left, _) = editor.ends_of(word)
        assert centre(editor.label(word))[0] == pytest.approx((left + right) / 2, abs=3)


def test_copying_gives_the_text_without_the_breaks_between_rows(open_text):
    text = "Start " + "of a long paragraph " * 20 + "and its end."
    editor = open_text(text)
    editor.page.context.grant_permissions(["clipboard-read"])
    editor.drag(editor.ends_of("Start")[0], editor.ends_of("end.")[1])
    editor.press("Control+c")
    assert editor.page.evaluate("navigator.clipboard.readText()") == text

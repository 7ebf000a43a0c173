import random
from pathlib import Path

import pytest

from mlcore.annotations import Equivalence, Relation, Span
from mlcore.documents import Document
from mlcore.formats import read_corpus
from tests.browser.editor.driver import Editor

INSPECT = Path(__file__).with_name("legibility.js").read_text()
WORDS = [
    "a",
    "of",
    "in",
    "zinc",
    "TiO2/ZnO",
    "nanoparticles",
    "(ZnO)",
    "5\xa0mg",
    "𝛼",
    "熔化",
    "אבץ",
    "end.\n",
    "thin\t",
]
TYPES = ("M", "Process", "Generic-Measure", "A-type-whose-name-is-far-too-long-for-any-label")


def generated(seed):
    rng = random.Random(seed)
    text = " ".join(rng.choices([*WORDS, "x" * 150], [*[20] * len(WORDS), 1], k=120))
    text = text.replace("\n", " ") if seed % 2 else text

    def fragment():
        start = rng.randrange(len(text))
        return start, min(len(text), start + rng.choice((1, 3, 6, 12, 40)))

    ids = [f"T{n}" for n in range(rng.randint(5, 50))]
    items = [
        Span(
            id=key,
            type=rng.choice(TYPES),
            fragments=tuple(fragment() for _ in range(rng.choice((1, 1, 1, 1, 2)))),
        )
        for key in ids
    ]
    items += [
        Relation(id=f"R{n}", type=f"{rng.choice(TYPES)}-of", source=source, target=target)
        for n, (source, target) in enumerate(rng.sample(ids, 2) for _ in range(len(ids) // 2))
    ]
    items.append(Equivalence(id="same", type="Same", members=tuple(rng.sample(ids, 3))))
    return Document(f"generated-{seed:02}", text, tuple(items))


def assert_legible(page, site, documents):
    project = site.add_project(documents)
    for width in (1440, 800):
        page.set_viewport_size({"width": width, "height": 1600})
        editor = Editor(page).open(project.urls[0])
        for document, key in zip(documents, project.ids, strict=True):
            seen = editor.drawn(key).page.evaluate(INSPECT)
            assert seen["faults"] == [], (document.name, width)
            assert set(seen["spans"]) == {i.id for i in document.items if isinstance(i, Span)}
            assert set(seen["links"]) >= {i.id for i in document.items if isinstance(i, Relation)}
            editor.press("Alt+ArrowRight")


def test_nothing_overlaps_in_generated_documents(page, site):
    assert_legible(page, site, [generated(seed) for seed in range(30)])


@pytest.mark.parametrize("corpus", ["scienceie", "wet-lab"])
def test_nothing_overlaps_in_real_documents(page, site, corpora, corpus):
    documents = read_corpus([corpora / corpus / "train"]).documents
    assert_legible(page, site, documents[:50])

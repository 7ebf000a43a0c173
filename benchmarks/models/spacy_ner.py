"""The peer: spaCy's NER with its default architecture, trained from blank."""

import random
import sys
import time
from collections.abc import Sequence

import spacy
from spacy.language import Language
from spacy.training import Example

from mlcore.annotations import spans_of
from mlcore.documents import Document

_EPOCHS = 12
_BATCH_DOCUMENTS = 8


def trained(train: Sequence[Document], dev: Sequence[Document]) -> tuple[Language, float]:
    """The pipeline at its best dev score, and the seconds of updates that led there."""
    spacy.util.fix_random_seed(0)  # type: ignore[attr-defined]
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples, checks = ([_example(nlp, one) for one in split] for split in (train, dev))
    optimiser = nlp.initialize(lambda: examples)
    shuffler, seconds, results = random.Random(0), 0.0, []
    for epoch in range(1, _EPOCHS + 1):
        shuffler.shuffle(examples)
        start = time.perf_counter()
        for first in range(0, len(examples), _BATCH_DOCUMENTS):
            nlp.update(examples[first : first + _BATCH_DOCUMENTS], drop=0.1, sgd=optimiser)
        seconds += time.perf_counter() - start
        f1 = nlp.evaluate(checks)["ents_f"] or 0.0
        print(f"spaCy, epoch {epoch}: dev F1 {100 * f1:.1f} after {seconds:.0f} s", file=sys.stderr)
        results.append((f1, seconds, nlp.to_bytes()))
    _, seconds, weights = max(results, key=lambda result: result[0])
    return nlp.from_bytes(weights), seconds


def _example(nlp: Language, document: Document) -> Example:
    """It cannot hold nested spans, so the longest stay."""
    gold = nlp.make_doc(document.text)
    spans = (gold.char_span(one.start, one.end, one.type) for one in spans_of(document.items or ()))
    gold.set_ents(spacy.util.filter_spans(span for span in spans if span))
    return Example(nlp.make_doc(document.text), gold)

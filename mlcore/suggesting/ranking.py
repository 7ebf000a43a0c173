"""Orders texts by what a model would learn from them: much doubt, about words not yet covered."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mlcore.analysis.parsing import analyse
from mlcore.analysis.readings import Reading
from mlcore.documents import Document
from mlcore.model import Model
from mlcore.networks.devices import one_thread

# A word teaches this much less for each earlier text in the order that doubts it too.
_FADING = 0.5


class Doubts(NamedTuple):
    """For each word of a text, how unsure the model is of the spans that it may be in."""

    words: Mapping[str, float]
    tokens: int


def doubts_about(documents: Iterable[Document], model: Model) -> Iterator[Doubts]:
    analyses = analyse(documents, model.pipeline, model.cache, parse=model.spans.needs_parse)
    return (_doubts(reading, model) for reading in model.reader.read(analyses))


def learning_order(texts: Sequence[Doubts]) -> list[int]:
    """The indexes of the texts, each time the one that adds most to those before it."""
    # What many texts use is worth more than an oddity.
    uses = Counter(word for text in texts for word in text.words)
    worth = {word: math.log1p(count) for word, count in uses.items()}

    def gain(index: int) -> float:
        words, tokens = texts[index]
        total = sum(doubt * worth[word] for word, doubt in words.items())
        # A long text teaches more, but also takes longer to annotate.
        return total / math.sqrt(max(tokens, 1))

    # Gains only fall, so one that still leads when it is worked out again is the best.
    waiting = sorted((-gain(index), index) for index in range(len(texts)))
    order = []
    while waiting:
        _, index = heapq.heappop(waiting)
        if waiting and (entry := (-gain(index), index)) > waiting[0]:
            heapq.heappush(waiting, entry)
            continue
        order.append(index)
        for word in texts[index].words:
            worth[word] *= _FADING
    return order


@one_thread()
def _doubts(reading: Reading, model: Model) -> Doubts:
    tokens = reading.analysis.tokens
    by_token = [0.0] * len(tokens)
    for candidate, evidence in model.span_guesses([reading], model.schema)[0]:
        chance = model.calibrations.spans.confidence(evidence)
        for index in candidate.tokens:
            by_token[index] += chance * (1 - chance) / len(candidate.tokens)
    words: dict[str, float] = {}
    for token, doubt in zip(tokens, by_token, strict=True):
        if doubt > words.get(word := token.text.lower(), 0.0):
            words[word] = doubt
    return Doubts(words, len(tokens))

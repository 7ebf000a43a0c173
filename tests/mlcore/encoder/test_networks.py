"""These need only pytest, torch and transformers, so they can run alone on a machine with a GPU:

python -m pytest --noconftest -c /dev/null tests/mlcore/encoder/test_networks.py
"""

import pytest
import torch

from mlcore.encoder.network import Passage, TokenEncoder
from mlcore.encoder.tuning import Plan, tune
from mlcore.errors import UserError
from mlcore.networks import learning
from mlcore.networks.devices import mixed_precision
from mlcore.relations import network as relations
from mlcore.spans import network as spans
from tests.mlcore.encoder.tiny import tiny_transformer

WORDS, PASSAGES, LENGTH = 12, 16, 8
ROWS = 1 + PASSAGES * LENGTH
SPAN_SHAPE = spans.Shape(32, 1, 1, 1, 32, (1,), 0.0, 0.0)
PAIR_SHAPE = relations.Shape(32, 1, 1, 3, (1, 2), 16, ((2, 8), (3, 8)), 32, False, 0.0, 0.0)

on_gpu = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=on_gpu)])


class Task:
    """Each low word is a span. Each passage has a pair, whose class its first word decides."""

    def __init__(self, device):
        self.encoder = TokenEncoder(tiny_transformer(WORDS)).to(device)
        words = torch.randint(1, WORDS, (ROWS,))
        blocks = [range(start, start + LENGTH) for start in range(1, ROWS, LENGTH)]
        self.passages = [Passage(one, words[one], torch.arange(1, LENGTH + 1)) for one in blocks]
        self.tags, self.classes = (words < 5).long()[:, None], words[1::LENGTH] % 3
        self.blank = blank = torch.zeros(ROWS, 2, dtype=torch.int32)
        self.last = torch.arange(ROWS) % LENGTH == 0
        self.spans = spans.SpanCourse(
            spans.TagScorer(SPAN_SHAPE).to(device), blocks, blank, self.tags, blank, self.last, 0.0
        )
        parts = torch.tensor([list(block[:3]) for block in blocks], dtype=torch.int32)
        self.pairs = relations.PairCourse(
            relations.PairNetwork(PAIR_SHAPE).to(device),
            relations.Inputs(blank, parts, blank[:PASSAGES]),
            possible=torch.ones(PASSAGES, 3, dtype=torch.bool),
            permitted=torch.nn.functional.one_hot(self.classes, 3).bool(),
            tokens=ROWS,
            negatives=4,
            smoothing=0.0,
            seed=0,
        )

    def vectors(self):
        with torch.no_grad():
            return torch.nn.functional.pad(self.encoder(self.passages), (0, 0, 1, 0)).cpu()

    def predictions(self):
        vectors, pairs = self.vectors(), self.pairs
        tags = spans.tag_probabilities(
            self.spans.network, vectors[1:], self.blank[1:], self.last[1:]
        )
        return tags, relations.probabilities(pairs.network, pairs.inputs, vectors, pairs.possible)

    def tune(self, steps, at_once=PASSAGES):
        plan = Plan(
            steps=steps,
            batch_tokens=ROWS,
            at_once=at_once,
            learning_rate=0.001,
            head_learning_rate=0.02,
        )
        courses = [(self.spans, 1.0), (self.pairs, 1.0)]
        return tune(self.encoder, courses, self.passages, plan, float)

    def precisions(self):
        """Fills with the types that each network's layers really compute in."""
        seen = set()
        for layer in (self.spans.network.output, self.pairs.network.output):
            layer.register_forward_hook(lambda module, inputs, output: seen.add(output.dtype))
        return seen

    def assert_learnt_and_the_same_on_a_cpu(self):
        tags, classes = self.predictions()
        assert torch.equal(tags.argmax(dim=2), self.tags[1:])
        assert torch.equal(classes.argmax(dim=1), self.classes)
        copy, cpu = Task("cpu"), torch.device("cpu")
        copy.encoder = TokenEncoder.from_files(self.encoder.to_files())
        for ours, theirs in ((self.spans, copy.spans), (self.pairs, copy.pairs)):
            learning.load_weights(theirs.network, learning.saved_weights(ours.network), cpu)
        for ours, theirs in zip((tags, classes), copy.predictions(), strict=True):
            assert torch.allclose(ours, theirs, atol=0.02)


@devices
def test_both_networks_learn_over_frozen_vectors(device):
    task = Task(device)
    lookup, seen = task.vectors().to(device).__getitem__, task.precisions()
    how = {"steps": 80, "learning_rate": 0.02, "decay": 0.0, "advance": float}
    span_batches, pair_batches = task.spans.batches(ROWS, seed=0), task.pairs.batches(PASSAGES)
    learning.fit(
        task.spans.network, lambda x: task.spans.loss_among(x, lookup), span_batches, **how
    )
    learning.fit(task.pairs.network, lambda x: task.pairs.loss_on(x, lookup), pair_batches, **how)
    assert (torch.float32 in seen) == (device == "cpu")
    task.assert_learnt_and_the_same_on_a_cpu()


@devices
def test_both_networks_learn_with_the_encoder(device):
    task = Task(device)
    before, seen = task.vectors(), task.precisions()
    task.tune(steps=80)
    with mixed_precision(torch.device(device)):
        assert (torch.float32 not in seen) == torch.is_autocast_enabled(device)
    assert device == "cpu" or torch.float32 not in seen
    assert not torch.allclose(task.vectors(), before, atol=0.1)
    task.assert_learnt_and_the_same_on_a_cpu()


def ask_for_too_much_above(task, most):
    """The device's own allocator refuses."""

    def ask(module, inputs):
        if len(inputs[0]) > most:
            torch.empty(2**50, device=learning.device_of(module))

    task.encoder.register_forward_pre_hook(ask)


@devices
def test_out_of_memory_the_batch_shrinks_and_the_result_stays(device):
    whole, cramped = Task(device), Task(device)
    ask_for_too_much_above(cramped, 5)
    assert (whole.tune(steps=5), cramped.tune(steps=5)) == (PASSAGES, 4)
    cramped.encoder._forward_pre_hooks.clear()
    for ours, theirs in zip(whole.predictions(), cramped.predictions(), strict=True):
        assert (ours - theirs).abs().mean() < 0.02


@devices
def test_too_little_memory_for_one_passage_is_a_clear_error(device):
    task = Task(device)
    ask_for_too_much_above(task, 0)
    with pytest.raises(UserError, match="too little memory"):
        task.tune(steps=1)

"""These need only torch, so that they can run alone on a machine with a GPU."""

import pytest
import torch

from mlcore.relations.network import Inputs, SeparateCNN, Shape, Targets, fit, probabilities

SHAPE = Shape(
    vector_size=8,
    token_symbols=5,
    fact_symbols=2,
    labels=3,
    part_lengths=(2, 3),
    token_size=16,
    filters=((2, 8), (3, 8)),
    hidden_size=32,
    dropout=0.0,
)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, needs_gpu])]
)
def test_the_network_overfits_and_a_copy_predicts_the_same_on_a_cpu(device):
    torch.manual_seed(0)
    inputs = Inputs(
        vectors=torch.randn(5, 8),
        tokens=torch.randint(5, (20, 4)),
        parts=torch.randint(20, (30, 5), dtype=torch.int32),
        facts=torch.ones(30, 1, dtype=torch.int32),
    )
    labels = torch.randint(3, (30,))
    possible = torch.ones(30, 3, dtype=torch.bool)
    targets = Targets(possible, torch.nn.functional.one_hot(labels, 3).bool())
    network = SeparateCNN(SHAPE).to(device)
    fit(network, inputs, targets, steps=100, batch_size=30, learning_rate=0.01, advance=float)

    predicted = probabilities(network, inputs, possible)
    copy = SeparateCNN(SHAPE)
    copy.load_state_dict(network.state_dict())
    assert predicted.argmax(dim=1).tolist() == labels.tolist()
    assert torch.allclose(probabilities(copy, inputs, possible), predicted, atol=1e-2)

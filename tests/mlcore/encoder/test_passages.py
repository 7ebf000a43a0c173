import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.documents import Document
from mlcore.encoder.network import TokenEncoder
from mlcore.encoder.passages import Cutter
from mlcore.encoder.pretrained import pretrained_files
from mlcore.errors import UserError
from tests.mlcore.encoder.tiny import save_tiny_encoder

SENTENCE = "Zinc melts before the iron does."


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return pretrained_files(str(save_tiny_encoder(tmp_path_factory.mktemp("tiny"), SENTENCE)), 1.0)


@pytest.fixture(scope="module")
def cutter(files):
    return Cutter.from_files(files)


def analysed(text):
    return next(analyse([Document("a", text)], load_pipeline("blank:en")))


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["Zinc", ".", ",", "\n", "x" * 90, "水", "\u0301"]), max_size=300))
def test_passages_hold_every_token_once_and_fit_the_encoder(cutter, words):
    analysis = analysed(" ".join(words))
    passages = cutter.cut(analysis)
    assert [i for one in passages for i in one.tokens] == list(range(len(analysis.tokens)))
    assert all(len(one.pieces) == len(one.owners) <= 64 for one in passages)


def test_passages_end_with_a_sentence_and_are_even(cutter):
    passages = cutter.cut(analysed(f"{SENTENCE} " * 10))
    assert [len(passage.tokens) for passage in passages] == [35, 35]


def test_a_special_token_in_a_text_is_only_text(cutter):
    assert cutter.mask_piece not in cutter.passage_of(["[MASK]"]).pieces


def test_padding_does_not_change_a_passage_s_vectors(files, cutter):
    encoder = TokenEncoder.from_files(files)
    short, long = cutter.passage_of(["Zinc", "bends"]), cutter.passage_of(SENTENCE.split())
    assert torch.allclose(encoder([short, long])[:2], encoder([short]), atol=1e-5)


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_folder_that_lacks_a_file_is_refused(tmp_path, lost):
    (save_tiny_encoder(tmp_path, SENTENCE) / lost).unlink()
    with pytest.raises(UserError, match="cannot be used as an encoder"):
        pretrained_files(str(tmp_path), 1.0)

"""A tiny BERT with random weights, which needs no download."""

import re

import torch
from transformers import BertConfig, BertModel, BertTokenizer

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def tiny_transformer(vocabulary, positions=64):
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=vocabulary,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=positions,
    )
    transformer = BertModel(config)
    # A word then has much the same vector wherever it stands, as in a trained encoder.
    transformer.embeddings.position_embeddings.weight.data /= 10
    return transformer


def save_tiny_encoder(folder, text):
    """It knows the words of the text, and spells out any other."""
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = [*SPECIAL, *letters, *(f"##{one}" for one in letters)]
    words = dict.fromkeys([*words, *re.findall(r"\w+|\S", text.lower())])
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    tiny_transformer(len(words)).save_pretrained(folder)
    return folder

"""Tokens, sentences and parses, from spaCy."""

"""Relation models. Nothing here imports spaCy."""

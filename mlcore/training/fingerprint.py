"""Tells whether two trainings had the same gold and schema, whatever their ids and looks."""

import hashlib
from collections.abc import Iterable

import msgspec

from mlcore.diff import diff
from mlcore.documents import Document
from mlcore.schema import Schema


def fingerprint(gold: Iterable[Document], schema: Schema) -> str:
    digests = sorted(document_digest(document, schema) for document in gold)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def rules_digest(schema: Schema) -> str:
    """Covers what bears on models and scores: not looks, keys, or what was merely seen."""
    rules = (
        [
            (one.name, one.event, [(role.name, role.allowed, role.most) for role in one.roles])
            for one in schema.spans
        ],
        [(one.name, one.symmetric, one.transitive, one.allowed) for one in schema.relations],
    )
    return hashlib.sha256(msgspec.msgpack.encode(rules)).hexdigest()


def document_digest(document: Document, schema: Schema) -> bytes:
    """Covers what a model learns from: the text, its spans and links, and what is complete."""
    marks = diff(document.text, document.items or (), (), schema)
    content = (
        document.text.encode(errors="replace"),
        [(comparison.position, sorted(comparison.left)) for comparison in marks],
        sorted(filter(document.is_complete_for, schema.type_names())),
    )
    return hashlib.sha256(msgspec.msgpack.encode(content)).digest()

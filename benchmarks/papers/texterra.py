"""Tables 2 and 3 of Sysoev and Mayorov 2018, on SemEval-2018 Task 7."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from benchmarks.corpus import task7_test, task7_training
from benchmarks.models import metrics
from benchmarks.papers.rows import Figures, Row, Workbench
from mlcore.documents import Document
from mlcore.model import Given, Model

VECTORS = ("static", "fasttext-100", "fasttext-300")
SHOWN = {"texterra-2": ("1.1", "1.2"), "texterra-3": ("Extraction", "Classification")}

# F1 on subtasks 1.1 and 1.2, with 100 dimensions and with 300.
_TABLE_2 = {
    ("sentence", "bilstm"): ((51.7, 62.2), (52.5, 74.2)),
    ("sentence", "bilstm-attention"): ((53.6, 71.3), (52.2, 66.2)),
    ("sentence", "cnn"): ((53.8, 69.6), (56.0, 74.6)),
    ("path", "bilstm"): ((58.3, 73.4), (62.0, 74.1)),
    ("path", "bilstm-attention"): ((62.2, 71.0), (63.7, 66.1)),
    ("path", "cnn"): ((55.5, 64.1), (57.4, 72.3)),
    ("path", "scnn"): ((61.3, 79.1), (63.7, 74.7)),
}
# F1 of extraction and of classification, all on the path and with 300 dimensions.
_TABLE_3 = {
    ("one-step", "bilstm", "0", "no"): (14.8, 8.2),
    ("one-step", "cnn", "0", "no"): (15.2, 9.6),
    ("one-step", "scnn", "0", "no"): (14.4, 11.2),
    ("two-step", "bilstm", "0", "no"): (14.3, 6.6),
    ("two-step", "cnn", "0", "no"): (14.6, 8.5),
    ("two-step", "scnn", "0", "no"): (14.5, 8.8),
    ("one-step", "scnn", "20", "no"): (14.9, 14.1),
    ("one-step", "scnn", "50", "no"): (15.2, 11.2),
    ("one-step", "scnn", "100", "no"): (15.5, 9.9),
    ("two-step", "scnn", "20", "no"): (18.4, 11.6),
    ("two-step", "scnn", "50", "no"): (24.0, 15.5),
    ("two-step", "scnn", "100", "no"): (20.0, 11.8),
    ("one-step", "scnn", "20", "yes"): (21.9, 19.9),
    ("two-step", "scnn", "50", "yes"): (23.6, 20.9),
}


def rows() -> Iterator[Row]:
    for (kind, network), (small, large) in _TABLE_2.items():
        for vectors in VECTORS:
            values = {"relations": network, "input": kind, "vectors": vectors}
            figures = small if vectors == "fasttext-100" else large
            theirs = dict(zip(SHOWN["texterra-2"], figures, strict=True))
            name = f"{kind} {network}, {vectors}"
            yield Row("texterra-2", name, theirs, partial(_classification, values))
    for (steps, network, negatives, filtered), figures in _TABLE_3.items():
        for vectors in ("static", "fasttext-300"):
            values = {"relations": network, "extraction": steps, "negatives": negatives}
            values |= {"filter": filtered, "vectors": vectors}
            theirs = dict(zip(SHOWN["texterra-3"], figures, strict=True))
            label = "filtered" if filtered == "yes" else "unfiltered"
            name = f"{steps} {network}, {negatives}%, {label}, {vectors}"
            yield Row("texterra-3", name, theirs, partial(_extraction, values))


def _classification(values: dict[str, str], bench: Workbench) -> Figures:
    # Gold that is complete for nothing teaches only to name given pairs, as subtask 1 asks.
    gold = task7_training()
    documents = [replace(one, complete_for=frozenset()) for one in gold.documents]
    model = bench.train(documents, gold.schema, values)
    return {
        name: metrics.task7_classification(
            _predicted(model, task7_test(name).documents, "pairs"), gold.schema
        )
        for name in SHOWN["texterra-2"]
    }


def _extraction(values: dict[str, str], bench: Workbench) -> Figures:
    # The entities are given, so no CRF need learn them.
    gold = task7_training()
    relations = frozenset(relation.name for relation in gold.schema.relations)
    documents = [
        replace(one, complete_for=relations) if one.complete_for is None else one
        for one in gold.documents
    ]
    model = bench.train(documents, gold.schema, values)
    found = _predicted(model, task7_test("2").documents, "spans")
    return {
        "Extraction": metrics.task7_extraction(found, gold.schema),
        "Classification": metrics.task7_classification(found, gold.schema),
    }


def _predicted(model: Model, documents: Sequence[Document], given: Given) -> metrics.Pairs:
    return list(zip(documents, model.annotate(documents, given=given), strict=True))

"""Tables 1 and 2 of Marsi et al. 2017, on ScienceIE."""

from collections.abc import Iterator
from functools import partial

from benchmarks.corpus import corpus_at
from benchmarks.models import metrics
from benchmarks.papers.rows import Figures, Row, Workbench
from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.recipes.presets import DEFAULT_SPACY_MODEL
from mlcore.spans.alignment import alignment_of

_COLUMNS = ("Material", "Process", "Task", "Synonym-of", "Hyponym-of", "Pooled")
# F1 on dev and on test. System 1's Process on test is printed as 21, but its P and R give 31.
_TABLE_1 = {
    "1": ((47, 36, 14, 29, 13, 37), (39, 31, 9, 28, 4, 31)),
    "2": ((46, 38, 17, 32, 17, 37), (41, 33, 11, 32, 7, 33)),
    "3": ((49, 37, 19, 33, 16, 39), (40, 32, 9, 33, 5, 32)),
}
_ALIGNMENT_COLUMNS = ("Spans", "Misaligned", "P lost", "R lost", "F1 lost")
_TABLE_2 = {"train": (6721, 138, 1, 3, 2), "dev": (1154, 16, 0, 2, 1), "test": (2051, 47, 1, 4, 3)}


def rows() -> Iterator[Row]:
    for index, split in enumerate(("dev", "test")):
        for number, figures in _TABLE_1.items():
            values = {"spans": f"ntnu-{number}", "relations": "pairwise"}
            theirs = dict(zip(_COLUMNS, figures[index], strict=True))
            yield Row(
                "ntnu-1", f"System {number}, {split}", theirs, partial(_system, values, split)
            )
        yield Row("ntnu-1", f"classic, {split}", {}, partial(_system, {}, split, twin=True))
    tuned = {"spans": "ntnu-1", "relations": "pairwise", "tune": "yes"}
    yield Row("ntnu-1", "System 1, tuned, dev", {}, partial(_system, tuned, "dev"))
    for split, counts in _TABLE_2.items():
        theirs = dict(zip(_ALIGNMENT_COLUMNS, counts, strict=True))
        yield Row("ntnu-2", split, theirs, partial(_alignment, split))


def _system(values: dict[str, str], split: str, bench: Workbench, twin: bool = False) -> Figures:
    gold = corpus_at("scienceie/train", *(["scienceie/dev"] if split == "test" else []))
    model = bench.train(gold.documents, gold.schema, values, twin)
    documents = corpus_at(f"scienceie/{split}").documents
    pairs = list(zip(documents, model.annotate(documents), strict=True))
    scores = metrics.scienceie(pairs, gold.schema)
    found = scores.span_types | scores.relation_types
    figures: Figures = {}
    for name, counts in (found | {"Pooled": scores.overall, "Spans": scores.spans}).items():
        figures |= {name: counts.f1, f"{name} P": counts.precision, f"{name} R": counts.recall}
    return {name: 100 * value for name, value in figures.items()}


def _alignment(split: str, bench: Workbench) -> Figures:
    gold = corpus_at(f"scienceie/{split}")
    analyses = analyse(gold.documents, load_pipeline(DEFAULT_SPACY_MODEL), parse=False)
    report = alignment_of(analyses, gold.schema)
    kept = (report.best.precision, report.best.recall, report.best.f1)
    values = (report.spans, len(report.misaligned), *(100 * (1 - share) for share in kept))
    return dict(zip(_ALIGNMENT_COLUMNS, values, strict=True))


SHOWN = {"ntnu-1": (*_COLUMNS, "Spans"), "ntnu-2": _ALIGNMENT_COLUMNS}

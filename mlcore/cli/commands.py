"""`glossator convert`, `evaluate` and `alignment`, which work on files alone."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from mlcore import splitting
from mlcore.cli import console
from mlcore.errors import UserError
from mlcore.evaluation.pairing import paired
from mlcore.evaluation.scoring import Counts, score
from mlcore.formats.writing import Parts, check_destination
from mlcore.recipes.presets import DEFAULT_SPACY_MODEL
from mlcore.schema_growth import merge_schemas
from mlcore.wording import counted


def run(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(prog="glossator")
    commands = parser.add_subparsers(required=True)
    converting = commands.add_parser("convert", description="Convert files to another format.")
    converting.add_argument("source", metavar="IN", type=Path, help="a file, a folder or a .zip")
    console.add_output(converting)
    console.add_skip_bad(converting)
    console.add_column(converting)
    converting.set_defaults(run=_convert)
    scoring = commands.add_parser("evaluate", description="Score predictions against gold data.")
    scoring.add_argument("gold", metavar="GOLD", type=Path)
    scoring.add_argument("predicted", metavar="PRED", type=Path)
    scoring.add_argument("--json", action="store_true", help="print the scores as JSON")
    scoring.set_defaults(run=_evaluate)
    aligning = commands.add_parser("alignment", description="List spans that miss token edges.")
    aligning.add_argument("gold", metavar="GOLD", type=Path)
    aligning.set_defaults(run=_alignment)
    options = parser.parse_args(arguments)
    options.run(options)


def _convert(options: Namespace) -> None:
    check_destination(options.out, options.force)
    shares = splitting.parse_shares(options.split) if options.split else None
    corpus = console.read([options.source], skip_bad=options.skip_bad, column=options.column)
    documents = corpus.documents
    parts: Parts = {"": documents}
    if shares:
        texts = (document.text for document in documents)
        parts = splitting.split(documents, texts, shares, options.seed)
    console.write(
        parts,
        len(documents),
        corpus.schema,
        options.out,
        options.format,
        options.force,
        column_per_type=options.column_per_type,
        losses=options.losses,
    )


def _evaluate(options: Namespace) -> None:
    gold, predicted = console.read([options.gold]), console.read([options.predicted])
    schema = merge_schemas(gold.schema, predicted.schema)
    pairs, remarks = paired([d.as_gold_for(schema) for d in gold.documents], predicted.documents)
    console.warn(remarks)
    scores = score(pairs, schema)
    if not options.json:
        return console.print_scores(scores)
    report = {
        "documents": len(pairs),
        "spans": _figures(scores.spans),
        "relations": _figures(scores.relations),
        "overall": _figures(scores.overall),
        "span_types": {name: _figures(counts) for name, counts in scores.span_types.items()},
        "relation_types": {
            name: _figures(counts) for name, counts in scores.relation_types.items()
        },
    }
    return print(json.dumps(report, indent=2))


def _alignment(options: Namespace) -> None:
    gold = console.read([options.gold])
    # These bring spaCy, which takes seconds to import.
    from mlcore.analysis.parsing import analyse
    from mlcore.analysis.pipelines import best_pipeline
    from mlcore.spans.alignment import alignment_of

    pipeline = best_pipeline(os.environ.get("GLOSSATOR_SPACY_MODEL") or DEFAULT_SPACY_MODEL)
    report = alignment_of(analyse(gold.documents, pipeline, parse=False), gold.schema)
    if not report.spans:
        raise UserError("GOLD has no spans.")
    for document, span in report.misaligned:
        print(f"{document.name}\t{span.id}\t{span.type}\t{span.quote(document.text)!r}")
    missed, best = len(report.misaligned), report.best
    print(
        f"Misaligned: {missed:,} of {counted(report.spans, 'span')} ({missed / report.spans:.1%})."
    )
    print(
        f"Perfect tags would score precision {100 * best.precision:.1f}, "
        f"recall {100 * best.recall:.1f} and F1 {100 * best.f1:.1f}."
    )


def _figures(counts: Counts) -> dict[str, float]:
    return {name: getattr(counts, name) for name in ("precision", "recall", "f1", "tp", "fp", "fn")}

"""`glossator convert`, `evaluate` and `alignment`, which work on files alone."""

import json
import os
from argparse import ArgumentParser, Namespace
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from mlcore import splitting
from mlcore.annotations import Fragment, Item, Span
from mlcore.cli import console
from mlcore.documents import Document
from mlcore.errors import UserError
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
    pairs = _paired([d.as_gold_for(schema) for d in gold.documents], predicted.documents)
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


def _paired(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> list[tuple[Document, Sequence[Item]]]:
    """The text decides and the name breaks ties. Spacing plays no part, since IOB changes it."""
    by_text: defaultdict[str, dict[str, Document]] = defaultdict(dict)
    for document in predicted:
        by_text[_unspaced(document.text)][document.name] = document
    names = {document.name for document in predicted}
    gold_keys = {(document.name, _unspaced(document.text)) for document in gold}
    annotated = [document for document in gold if document.items is not None]
    if not annotated:
        raise UserError("GOLD has no annotated document.")
    pairs: list[tuple[Document, Sequence[Item]]] = []
    missing = []
    for document in annotated:
        twins = by_text[key := _unspaced(document.text)]
        spare = (name for name in twins if (name, key) not in gold_keys)
        match = twins.pop(document.name, None) or twins.pop(next(spare, ""), None)
        if match is None and document.name in names:
            raise UserError(f"{document.name} has different texts in GOLD and PRED.")
        if match is None:
            missing.append(f"PRED lacks {document.name}, so its annotations count as missed.")
        pairs.append((document, _moved(match, document.text) if match else ()))
    if len(missing) == len(pairs):
        raise UserError("GOLD and PRED have no text in common.")
    if extra := sum(map(len, by_text.values())):
        missing.append(f"Not scored, for lack of gold: {counted(extra, 'document')} of PRED.")
    console.warn(missing)
    return pairs


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _moved(document: Document, text: str) -> Sequence[Item]:
    """The document's items on `text`, which differs from its own in white space at most."""
    items = document.items or ()
    if document.text == text:
        return items
    old, new = ([i for i, c in enumerate(t) if not c.isspace()] for t in (document.text, text))

    def move(fragment: Fragment) -> Fragment:
        first, stop = (bisect_left(old, edge) for edge in fragment)
        return (new[first], new[stop - 1] + 1) if first < stop else (0, 0)

    return [
        replace(item, fragments=tuple(map(move, item.fragments)))
        if isinstance(item, Span)
        else item
        for item in items
    ]

"""`python -m benchmarks`."""

import json
import signal
import sys
from argparse import ArgumentParser

from benchmarks.corpus import read_paragraphs
from benchmarks.editor import measuring
from benchmarks.products.doccano import Doccano
from benchmarks.products.glossator import Glossator
from benchmarks.products.label_studio import LabelStudio
from benchmarks.table import table
from mlcore.errors import UserError

PRODUCTS = {product.name: product for product in (Glossator, Doccano, LabelStudio)}
BENCHMARKS = {"editor": (measuring.measure, measuring.TARGETS)}


def main() -> None:
    parser = ArgumentParser("python -m benchmarks", description="Time Glossator beside its peers.")
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")
    parser.add_argument("--only", action="append", choices=PRODUCTS, help="may be repeated")
    options = parser.parse_args()
    measure, targets = BENCHMARKS[options.benchmark]

    # Unwind as on Ctrl+C, so that the servers are stopped.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    corpus = read_paragraphs()
    results = {}
    for name in options.only or PRODUCTS:
        print(f"Starting {name}", file=sys.stderr)
        with PRODUCTS[name].running() as product:
            results[name] = measure(product, corpus)
    print(json.dumps(results) if options.json else table(results, targets))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"benchmarks: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

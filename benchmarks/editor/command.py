"""`python -m benchmarks editor`."""

import json
import sys
from argparse import ArgumentParser, Namespace

from benchmarks.corpus import read_paragraphs
from benchmarks.editor import measuring
from benchmarks.products.doccano import Doccano
from benchmarks.products.glossator import Glossator
from benchmarks.products.label_studio import LabelStudio
from benchmarks.table import table

PRODUCTS = {product.name: product for product in (Glossator, Doccano, LabelStudio)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=PRODUCTS, help="may be repeated")


def run(options: Namespace) -> str:
    corpus = read_paragraphs()
    results = {}
    for name in options.only or PRODUCTS:
        print(f"Starting {name}", file=sys.stderr)
        with PRODUCTS[name].running() as product:
            results[name] = measuring.measure(product, corpus)
    return json.dumps(results) if options.json else table(results, measuring.TARGETS)

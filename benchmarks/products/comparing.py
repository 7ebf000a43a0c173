"""One measurement, made of each product in turn."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from statistics import median

from benchmarks.corpus import read_paragraphs
from benchmarks.products.doccano import Doccano
from benchmarks.products.glossator import Glossator
from benchmarks.products.label_studio import LabelStudio
from benchmarks.products.product import Product
from benchmarks.table import table
from mlcore.formats import Corpus

PRODUCTS = {product.name: product for product in (Glossator, Doccano, LabelStudio)}


def add_product_choice(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=PRODUCTS, help="may be repeated")


def compare(
    options: Namespace,
    measure: Callable[[Product, Corpus], dict[str, float]],
    targets: Mapping[str, float],
) -> str:
    corpus = read_paragraphs()
    results = {}
    for name in options.only or PRODUCTS:
        print(f"Starting {name}", file=sys.stderr)
        with PRODUCTS[name].running() as product:
            results[name] = measure(product, corpus)
    return json.dumps(results) if options.json else table(results, targets)


def medians(product: Product, samples: Mapping[str, list[float]]) -> dict[str, float]:
    """Every sample goes to standard error."""
    for key, own in samples.items():
        print(product.name, key, *(f"{sample:.4g}" for sample in own), file=sys.stderr)
    return {key: float(f"{median(own):.3g}") for key, own in samples.items()}

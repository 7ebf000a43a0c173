"""`python -m benchmarks server`."""

from argparse import Namespace

from benchmarks.products import comparing
from benchmarks.server import measuring

add_arguments = comparing.add_product_choice


def run(options: Namespace) -> str:
    return comparing.compare(options, measuring.measure, measuring.TARGETS)

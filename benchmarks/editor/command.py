"""`python -m benchmarks editor`."""

from argparse import Namespace

from benchmarks.editor import measuring
from benchmarks.products import comparing

add_arguments = comparing.add_product_choice


def run(options: Namespace) -> str:
    return comparing.compare(options, measuring.measure, measuring.TARGETS)

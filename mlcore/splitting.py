"""A seeded split into train, dev and test that keeps identical texts together."""

import hashlib
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import TypeVar

from mlcore.errors import UserError
from mlcore.training.holdout import text_key

PARTS = ("train", "dev", "test")

Thing = TypeVar("Thing")


def parse_shares(typed: str) -> tuple[float, ...]:
    """The shares of train, dev and test, from percentages or fractions such as 80/10/10."""
    numbers = re.split(r"[\s/,:;%-]+", typed.strip().rstrip("%"))
    if len(numbers) == len(PARTS) and all(re.fullmatch(r"\d{0,3}\.?\d{1,9}", n) for n in numbers):
        total = sum(map(float, numbers))
        if round(total, 6) in (1, 100):
            return tuple(float(number) / total for number in numbers)
    raise UserError("A split is three percentages that add up to 100, such as 80/10/10.")


def split(
    things: Iterable[Thing], texts: Iterable[str], shares: tuple[float, ...], seed: int
) -> dict[str, list[Thing]]:
    """The things by part, as their texts and the seed decide. Their order plays no part."""
    salt = str(seed).encode()
    digests = (hashlib.blake2b(salt + text_key(text), digest_size=8) for text in texts)
    ranks = array("Q", (int.from_bytes(digest.digest()) for digest in digests))
    ordered = [*sorted(ranks), 2**64]
    sizes = [max(round(share * len(ranks)), share > 0) for share in shares]
    largest = shares.index(max(shares))
    sizes[largest] = max(sizes[largest] + len(ranks) - sum(sizes), 1)
    cuts = [ordered[min(end, len(ranks))] for end in accumulate(sizes[:-1])]
    parts: dict[str, list[Thing]] = {n: [] for n, share in zip(PARTS, shares, strict=True) if share}
    for thing, rank in zip(things, ranks, strict=True):
        parts[PARTS[bisect_right(cuts, rank)]].append(thing)
    return parts

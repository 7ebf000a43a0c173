"""Limits on guessing passwords, and on the pages that a link opens to anyone.

The counts are in the web process, so they need neither a write nor Redis.
"""

import hashlib
import math
import time
from collections.abc import Iterable

from limits import RateLimitItem, parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from mlcore.errors import UserError
from mlcore.wording import counted

# The first is the low one, so that a stranger's guesses do not lock the account's owner out.
_FOR_A_NAME_AT_AN_ADDRESS = parse("10 per 15 minutes")
_FOR_AN_ADDRESS = parse("100 per 15 minutes")
_FOR_A_NAME = parse("100 per hour")
# A class may join from behind one address.
_LINK_PAGES = parse("600 per 15 minutes")

counts = MemoryStorage()
_limiter = MovingWindowRateLimiter(counts)
_Count = tuple[RateLimitItem, str]


class TooManyError(UserError):
    def __init__(self, seconds: float) -> None:
        self.seconds = max(math.ceil(seconds), 1)
        wait = counted(math.ceil(self.seconds / 60), "minute")
        super().__init__(f"There have been too many attempts. Try again in {wait}.")


def allow_password(name: str, address: str) -> None:
    """Before the password is looked at, so that a refusal says nothing of it."""
    _refuse_if_spent(_password_counts(name, address))


def note_wrong_password(name: str, address: str) -> None:
    for limit, key in _password_counts(name, address):
        _limiter.hit(limit, key)


def note_link_page(address: str) -> None:
    _refuse_if_spent([(_LINK_PAGES, address)])
    _limiter.hit(_LINK_PAGES, address)


def _password_counts(name: str, address: str) -> list[_Count]:
    who = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return [
        (_FOR_A_NAME_AT_AN_ADDRESS, f"{who} {address}"),
        (_FOR_AN_ADDRESS, address),
        (_FOR_A_NAME, who),
    ]


def _refuse_if_spent(kept: Iterable[_Count]) -> None:
    spent = [count for count in kept if not _limiter.test(*count)]
    if spent:
        free_at = max(_limiter.get_window_stats(*count).reset_time for count in spent)
        raise TooManyError(free_at - time.time())

"""Failures of the database, the disk and the file store that pass, and so are worth trying again.

The libraries' own words would name the server and its account.
"""

import errno

from django.db import InterfaceError, OperationalError

DATABASE_FAILURES = (OperationalError, InterfaceError)
CAUSE = "The database cannot be reached, or its disk is full."
STORE_CAUSE = "The store that holds the models, uploads and exports cannot be reached."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cause_of(error: BaseException | None) -> str | None:
    """A sentence to show, if the failure is of that kind."""
    if isinstance(error, DATABASE_FAILURES):
        return CAUSE
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return "The server's disk is full."
    return STORE_CAUSE if is_of_store(error) else None


def is_of_store(error: BaseException | None) -> bool:
    # Slow to import, and seldom needed.
    from boto3.exceptions import RetriesExceededError  # type: ignore[import-untyped]
    from botocore import exceptions

    if isinstance(error, exceptions.ClientError):
        status: int = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return status >= 500 or status == 429
    cut_off = exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError
    return isinstance(error, (*cut_off, RetriesExceededError))

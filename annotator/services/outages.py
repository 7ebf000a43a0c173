"""Failures of the database that pass, and so are worth trying again."""

from django.db import InterfaceError, OperationalError

DATABASE_FAILURES = (OperationalError, InterfaceError)
# The driver's own words would name the server and its account.
CAUSE = "The database cannot be reached, or its disk is full."

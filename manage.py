#!/usr/bin/env python
"""The `glossator` command, for a checkout."""

from webapp.cli import main

if __name__ == "__main__":
    main()

"""A virtual environment for each peer, kept between runs in the user's cache folder."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from mlcore.errors import UserError


def installed(requirements: Sequence[str]) -> Path:
    """The `bin` folder of an environment that is named for the first requirement."""
    folder = user_cache_path("glossator") / "benchmarks" / requirements[0].replace("==", "-")
    stamp, wanted = folder / "installed.txt", "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {requirements[0]} in {folder}", file=sys.stderr)
        for command in (
            [sys.executable, "-m", "venv", "--clear", str(folder)],
            [str(folder / "bin" / "python"), "-m", "pip", "install", "--quiet", *requirements],
        ):
            if subprocess.run(command, stdout=sys.stderr).returncode:
                raise UserError(f"{requirements[0]} could not be installed. See above.")
        stamp.write_text(wanted)
    return folder / "bin"

"""Where the templates and static files are, and which version of them this is."""

import hashlib
from pathlib import Path


def source_folder(name: str) -> Path:
    """A wheel has the folder inside this package, and a checkout has it beside it."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def fingerprint(folder: Path) -> str:
    digest = hashlib.blake2b(digest_size=6)
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        digest.update(path.relative_to(folder).as_posix().encode())
        digest.update(path.read_bytes())
    return digest.hexdigest()

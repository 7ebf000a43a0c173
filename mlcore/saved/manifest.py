"""A model's folder: its files, and the manifest that describes them and vouches for them."""

import hashlib
import zipfile
import zlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import msgspec

from mlcore.errors import UserError
from mlcore.evaluation.scoring import Interval, Scores
from mlcore.recipes.settings import Recipe
from mlcore.recipes.systems import Advanced

FORMAT = 1
MANIFEST_NAME = "manifest.json"
UNREADABLE = (OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_LIBRARIES = ("fasttext-community", "python-crfsuite", "spacy", "torch", "transformers")


class Labels(msgspec.Struct, frozen=True):
    """The types that the model learnt. `relations` includes event roles."""

    spans: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """`trained_on` counts all the gold documents, and `held_out` those of them that gave `scores`.

    `intervals` are those of F1 for "spans" and "relations", where enough documents gave one.
    `spacy_model` is the pipeline that was really used, and `recipe` names the encoder.
    `notes` are sentences to show to users.
    `checksums` has the SHA-256 of each file that the model needs.
    """

    format: int = FORMAT
    preset: str
    advanced: Advanced = Advanced()
    recipe: Recipe
    labels: Labels = Labels()
    spacy_model: str = ""
    seed: int = 0
    libraries: dict[str, str] = {}
    fingerprint: str = ""
    scores: Scores | None = None
    intervals: dict[str, Interval] = {}
    trained_on: int = 0
    held_out: int = 0
    device: str = "cpu"
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = {}


class DamagedModelError(UserError):
    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(
            f"The model in {folder} cannot be used: {name} is missing or damaged. Train it again."
        )


class _Header(msgspec.Struct):
    format: int


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Manifest:
    """Write the manifest last, so that a folder without one is plainly unfinished."""
    checksums = {name: checksum(content) for name, content in files.items()}
    manifest = msgspec.structs.replace(manifest, checksums=checksums)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / MANIFEST_NAME).write_bytes(encode_manifest(manifest))
    return manifest


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest))


def decode_manifest(content: bytes, source: object) -> Manifest:
    if msgspec.json.decode(content, type=_Header).format > FORMAT:
        raise UserError(
            f"The model in {source} was made by a newer Glossator. Upgrade, or train it again."
        )
    return msgspec.json.decode(content, type=Manifest)


def read_manifest(folder: Path) -> Manifest:
    try:
        return decode_manifest(_read(folder, MANIFEST_NAME), folder)
    except UNREADABLE as error:
        raise DamagedModelError(folder, MANIFEST_NAME) from error


def read_files(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    """The files, checked first because CRFsuite trusts its input and would crash the process."""
    files = {}
    for name, expected in manifest.checksums.items():
        try:
            files[name] = _read(folder, name)
        except UNREADABLE as error:
            raise DamagedModelError(folder, name) from error
        if checksum(files[name]) != expected:
            raise DamagedModelError(folder, name)
    return files


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read(folder: Path, name: str) -> bytes:
    """A downloaded zip serves as a folder does."""
    if folder.is_file():
        with zipfile.ZipFile(folder) as archive:
            return archive.read(name)
    return (folder / Path(name).name).read_bytes()

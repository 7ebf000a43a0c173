"""Finds a spaCy pipeline: installed or in a folder, else on the hub, else a bare tokenizer."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import spacy
from spacy.language import Language

from mlcore.analysis import hub
from mlcore.errors import UserError

_BLANK = "blank:"
_OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_(core|dep|ent|sent)_[a-z]+_(sm|md|lg|trf)")
_EXTRA_INFIXES = (
    # Papers and tables run things together: "films[12]", "tube(50", "spin@400" and "Buffer5".
    r"[\[\]]",
    r"(?<=[a-z]{3})[(:@]",
    r"(?<=[a-z]{4})\d+",
    # Chinese and Japanese have no spaces.
    r"[\u3001\u3002\u3040-\u30ff\u4e00-\u9fff]",
)


@dataclass(frozen=True, slots=True)
class Pipeline:
    """`name` loads the same pipeline again."""

    name: str
    nlp: Language

    @property
    def identity(self) -> str:
        """Changes with anything that could change an analysis."""
        saved = self.nlp.path and Path(self.nlp.path, "meta.json")
        changed = saved.stat().st_mtime if saved and saved.exists() else 0
        return f"{self.name} {changed} {spacy.__version__}"  # type: ignore[attr-defined]

    @property
    def parses(self) -> bool:
        return self.nlp.has_pipe("parser")


class MissingPipelineError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The spaCy pipeline {name} is not installed, is not a folder, and could not be "
            "downloaded. Install it, or train again without it."
        )


def best_pipeline(name: str) -> Pipeline:
    """The named pipeline or, where it cannot be had, a tokenizer for its language."""
    try:
        return load_pipeline(name)
    except MissingPipelineError:
        try:
            return load_pipeline(_BLANK + Path(name).name.partition("_")[0])
        except UserError:
            return load_pipeline(_BLANK + "xx")


@lru_cache(maxsize=4)
def load_pipeline(name: str) -> Pipeline:
    if name.startswith(_BLANK):
        nlp = _blank(name.removeprefix(_BLANK))
    elif name and spacy.util.is_package(name):
        nlp = _load(name)
    elif name and Path(name).is_dir():
        name = str(Path(name).resolve())
        nlp = _load(Path(name))
    else:
        nlp = _load(_download(name))
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    if hasattr(nlp.tokenizer, "infix_finditer"):
        infixes = [*(nlp.Defaults.infixes or ()), *_EXTRA_INFIXES]
        nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    return Pipeline(name, nlp)


def _blank(language: str) -> Language:
    try:
        return spacy.blank(language)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"spaCy has no tokenizer for the language {language!r}, or lacks a package that it "
            "needs. Use blank:xx, which takes any language."
        ) from error


def _load(source: str | Path) -> Language:
    try:
        return spacy.load(source, exclude=["ner"])
    except Exception as error:  # A pipeline runs its own code, which may raise anything.
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"The spaCy pipeline {source} could not be loaded: {reason}") from error


def _download(name: str) -> Path:
    if _OFFICIAL_NAME.fullmatch(name) and (folder := hub.download(f"spacy/{name}", _without_wheel)):
        return folder
    raise MissingPipelineError(name)


def _without_wheel(names: list[str]) -> list[str]:
    return [name for name in names if not name.endswith(".whl")]

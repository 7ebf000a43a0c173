"""What reading gives: documents, their schema, and the problems that were met."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from mlcore.annotations import MAX_NAME_LENGTH
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.schema import Schema
from mlcore.wording import counted

_NOT_IN_NAMES = re.compile(r"[\s:\x00]+")


@dataclass(frozen=True)
class Problem:
    """An `error` keeps its file or record out. Any other problem is a remark on what arrives."""

    file: str
    line: int | None
    message: str
    error: bool = True

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.message}"


class BadFilesError(UserError):
    def __init__(self, *problems: Problem) -> None:
        self.problems: Sequence[Problem] = problems
        more = f" (and {counted(len(problems) - 1, 'more problem')})" if len(problems) > 1 else ""
        super().__init__(f"{problems[0]}{more}")


@dataclass
class Corpus:
    """`formats` counts the documents by the format that they came in.

    `columns` are the columns and fields from which a text could be taken. `labels` has, for each
    type name, how the files spelled it.
    """

    documents: list[Document] = field(default_factory=list)
    schema: Schema = field(default_factory=Schema)
    problems: list[Problem] = field(default_factory=list)
    formats: Counter[str] = field(default_factory=Counter)
    columns: dict[str, None] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.error]

    def remarks(self) -> list[str]:
        """The problems as sentences, with those that kept something out first."""
        ordered = sorted(self.problems, key=lambda problem: not problem.error)
        return [f"Left out: {problem}" if problem.error else str(problem) for problem in ordered]

    def remark(self, file: str, line: int | None, message: str) -> None:
        self.problems.append(Problem(file, line, message, error=False))

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        try:
            yield
        except BadFilesError as error:
            self.problems += error.problems

    def type_name(self, label: str, file: str, line: int | None) -> str:
        """The name for another tool's label, which may hold the spaces that a name cannot."""
        label = label.strip()
        name = _NOT_IN_NAMES.sub("_", label)
        if (earlier := self.labels.get(name)) == label:
            return name
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            message = f"The label “{label[:60]}” is empty or over {MAX_NAME_LENGTH} characters."
            raise BadFilesError(Problem(file, line, message))
        if earlier is not None:
            message = f"The labels “{earlier}” and “{label}” would both be {name}. Rename one."
            raise BadFilesError(Problem(file, line, message))
        if name != label:
            self.remark(file, line, f"“{label}” is named {name}: a name holds no space or colon.")
        self.labels[name] = label
        return name

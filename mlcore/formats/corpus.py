"""What reading gives and writing reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.schema import Schema

Losses = Counter[str]
"""How many annotations a format could not hold, by a description such as "nested spans"."""


@dataclass(frozen=True)
class Problem:
    """An `error` keeps its file out. Any other problem is a remark on a file that arrives."""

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
        more = f" ({len(problems) - 1} more problems follow it)" if len(problems) > 1 else ""
        super().__init__(f"{problems[0]}{more}")


@dataclass
class Corpus:
    documents: list[Document] = field(default_factory=list)
    schema: Schema = field(default_factory=Schema)
    problems: list[Problem] = field(default_factory=list)

    def remarks(self) -> list[str]:
        """The problems as sentences, with those that kept a file out first."""
        ordered = sorted(self.problems, key=lambda problem: not problem.error)
        return [f"Left out: {problem}" if problem.error else str(problem) for problem in ordered]

    def remark(self, file: str, line: int | None, message: str) -> None:
        self.problems.append(Problem(file, line, message, error=False))

"""What the benchmarks ask of every product, and the running of its processes."""

import os
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import psutil
import requests

from benchmarks.corpus import relations_of
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.schema import Schema

HOST = "127.0.0.1"
USERNAME = "lead"
EMAIL = "lead@example.org"
# Any other variable could point a product at the user's own database, broker or settings.
_INHERITED = ("PATH", "LANG", "LC_ALL", "TMPDIR")

SavedSpan = tuple[int, int, str]


@dataclass(frozen=True)
class Stored:
    """A document in a product. `url` is its page in the editor."""

    document: Document
    project: int
    id: int
    url: str


class Product(ABC):
    """One product on a scratch folder, with one account. `http` is logged in as it."""

    name: ClassVar[str]
    login_path: ClassVar[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.password = os.urandom(12).hex()
        with socket.create_server((HOST, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment["HOME"] = str(folder)
        self.http = _direct_session()
        self.processes: list[subprocess.Popen[bytes]] = []
        self._log = folder / "output.log"

    @classmethod
    @contextmanager
    def running(cls) -> Iterator[Self]:
        with ExitStack() as stack:
            product = cls(Path(stack.enter_context(TemporaryDirectory(prefix=f"{cls.name}-"))))
            stack.callback(product.stop)
            product.set_up()
            product.start()
            product.wait_until(product.answers, "did not start")
            product.log_in()
            yield product

    @abstractmethod
    def set_up(self) -> None:
        """Install the product and make its database and account."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def log_in(self) -> None: ...

    @abstractmethod
    def create_project(self, name: str, schema: Schema) -> int: ...

    @abstractmethod
    def import_file(self, schema: Schema, documents: Sequence[Document]) -> bytes:
        """The documents in the product's own JSON format."""

    @abstractmethod
    def upload(self, project: int, file: bytes, *, own: bool = False) -> None:
        """Import the file, to the end. With `own` it is the account's work, and not gold."""

    @abstractmethod
    def listed(self, project: int, documents: Sequence[Document]) -> list[Stored]: ...

    @abstractmethod
    def fetch(self, stored: Stored) -> Any:
        """The text and its annotations, by the requests that the product's editor makes."""

    @abstractmethod
    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        """The spans that the server holds, and its number of relations."""

    @abstractmethod
    def saver(self, stored: Stored) -> Callable[[SavedSpan], None]:
        """What adds one span to the document, in one request."""

    @abstractmethod
    def export(self, project: int) -> bytes:
        """Export in the product's own JSON format, and download the file."""

    @abstractmethod
    def spans_in(self, exported: bytes) -> list[int]:
        """How many each document has."""

    def add_project(
        self, name: str, schema: Schema, documents: Sequence[Document], *, own: bool = False
    ) -> list[Stored]:
        """Import documents so that the account can edit their annotations."""
        project = self.create_project(name, schema)
        self.upload(project, self.import_file(schema, documents), own=own)
        return self.listed(project, documents)

    def check(self, stored: Stored, added: Sequence[SavedSpan] = ()) -> None:
        """Fail unless the server holds just the imported annotations, and the added spans."""
        document = stored.document
        wanted = [(span.start, span.end, span.type) for span in spans_of(document.items or ())]
        spans, relations = self.saved(stored)
        if sorted(spans) != sorted([*wanted, *added]) or relations != len(relations_of(document)):
            raise UserError(f"{self.name} does not hold the annotations of {document.name}.")

    def client(self) -> Self:
        """The same login, on a connection of its own."""
        other = copy(self)
        other.http = _direct_session()
        other.http.cookies.update(self.http.cookies)
        return other

    def web_processes(self) -> list[psutil.Process]:
        """The server's whole tree, less its workers."""
        root = psutil.Process(self.processes[0].pid)
        tree = [root, *root.children(recursive=True)]
        workers = [process for process in tree if "celery" in process.cmdline()]
        working = {one for worker in workers for one in (worker, *worker.children(recursive=True))}
        return [process for process in tree if process not in working]

    def stop(self) -> None:
        while self.processes:
            _end(self.processes.pop())

    def spawn(self, *command: object) -> None:
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)

    def run(self, *command: object) -> None:
        self.spawn(*command)
        if self.processes[-1].wait():
            raise self._failure("could not be set up")
        self.processes.pop()

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        headers |= options.pop("headers", {})
        response = self.http.request(
            method, self.url + path, headers=headers, timeout=300, **options
        )
        if not response.ok:
            raise self._failure(f"answered {path} with {response.status_code} {response.text:.300}")
        return response

    def submit_login(self, **fields: str) -> None:
        """Log in through a Django form."""
        self.request("GET", self.login_path)
        self.request("POST", self.login_path, data={**fields, "password": self.password})

    def answers(self) -> bool:
        try:
            return self.http.get(self.url + self.login_path, timeout=60).ok
        except requests.ConnectionError:
            return False

    def wait_until(
        self, condition: Callable[[], object], fault: str, seconds: float = 300, pause: float = 0.05
    ) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline or any(p.poll() is not None for p in self.processes):
                raise self._failure(fault)
            time.sleep(pause)

    def _failure(self, fault: str) -> UserError:
        output = self._log.read_text(errors="replace")[-2000:]
        return UserError(f"{self.name} {fault}. Its last output:\n{output}")


def _direct_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ask the process to stop, then kill whatever is left of the group that it leads."""
    try:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

"""Glossator: `glossator serve`, with its web server and its workers, on SQLite."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.products.product import EMAIL, HOST, USERNAME, Product, SavedSpan, Stored
from mlcore.documents import Document
from mlcore.formats import write_corpus
from mlcore.schema import Schema


class Glossator(Product):
    name = "glossator"
    login_path = "/login/"
    program = Path(sys.executable).with_name("glossator")
    _projects = 0

    def set_up(self) -> None:
        self.environment["GLOSSATOR_DATA_DIR"] = str(self.folder / "data")
        self.environment["DJANGO_SUPERUSER_PASSWORD"] = self.password
        self.run(self.program, "migrate")
        self.run(
            self.program, "createsuperuser", "--noinput", "--username", USERNAME, "--email", EMAIL
        )

    def start(self) -> None:
        self.spawn(self.program, "serve", "--host", HOST, "--port", self.port)

    def log_in(self) -> None:
        self.submit_login(username=USERNAME)

    def add_project(self, name: str, schema: Schema, documents: Sequence[Document]) -> list[Stored]:
        file = self.folder / f"{name}.jsonl"
        write_corpus(documents, schema, file, "jsonl")
        self.run(self.program, "import", name, file, "--gold")
        self._projects += 1
        listing = self.request("GET", f"/projects/{self._projects}/").text
        first = min(map(int, re.findall(r"/documents/(\d+)/", listing)))
        pages = f"{self.url}/projects/{self._projects}/documents"
        return [
            Stored(document, self._projects, number, f"{pages}/{number}/")
            for number, document in enumerate(documents, first)
        ]

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        entries = self.request("GET", f"/api/v1/documents/{stored.id}/").json()["entries"]
        spans = [entry for entry in entries if entry["kind"] == "span"]
        found = [
            (span["fragments"][0][0], span["fragments"][-1][1], span["type"]) for span in spans
        ]
        return found, len(entries) - len(spans)

"""Glossator: `glossator serve`, with its web server and its workers, on SQLite."""

import json
import sys
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.products.product import EMAIL, HOST, USERNAME, Product, SavedSpan, Stored
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import write_corpus
from mlcore.schema import Schema


class Glossator(Product):
    name = "glossator"
    login_path = "/login/"
    program = Path(sys.executable).with_name("glossator")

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

    def create_project(self, name: str, schema: Schema) -> int:
        """The schema comes with the import."""
        return int(self._api("POST", "projects/", json={"name": name})["id"])

    def import_file(self, schema: Schema, documents: Sequence[Document]) -> bytes:
        write_corpus(documents, schema, file := self.folder / f"{uuid.uuid4()}.jsonl", "jsonl")
        return file.read_bytes()

    def upload(self, project: int, file: bytes, *, own: bool = False) -> None:
        preview = self._job(project, "imports/", files={"files": ("documents.jsonl", file)})
        order = {"becomes": "member", "member": USERNAME} if own else {"becomes": "gold"}
        self._job(project, f"imports/{preview}/run/", json=order)

    def listed(self, project: int, documents: Sequence[Document]) -> list[Stored]:
        first = self._api("GET", f"projects/{project}/documents/")["results"][0]["id"]
        pages = f"{self.url}/projects/{project}/documents"
        return [
            Stored(document, project, number, f"{pages}/{number}/")
            for number, document in enumerate(documents, first)
        ]

    def fetch(self, stored: Stored) -> Any:
        return self._api("GET", f"documents/{stored.id}/")

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        entries = self.fetch(stored)["entries"]
        spans = [entry for entry in entries if entry["kind"] == "span"]
        found = [
            (span["fragments"][0][0], span["fragments"][-1][1], span["type"]) for span in spans
        ]
        return found, len(entries) - len(spans)

    def saver(self, stored: Stored) -> Callable[[SavedSpan], None]:
        revision = self.fetch(stored)["revision"]

        def save(span: SavedSpan) -> None:
            nonlocal revision
            key = uuid.uuid4().hex
            after = {"kind": "span", "id": key, "type": span[2], "fragments": [span[:2]]}
            batch = {
                "batch": key,
                "base_revision": revision,
                "operations": [{"id": key, "after": after}],
            }
            revision = self._api("POST", f"documents/{stored.id}/edits/", json=batch)["revision"]

        return save

    def export(self, project: int) -> bytes:
        job = self._job(project, "exports/", json={"format": "jsonl"})
        return self.request("GET", f"/api/v1/projects/{project}/exports/{job}/file/").content

    def spans_in(self, exported: bytes) -> list[int]:
        records = map(json.loads, exported.splitlines())
        return [sum(item["kind"] == "span" for item in one["items"]) for one in records]

    def _api(self, method: str, path: str, **options: Any) -> Any:
        return self.request(method, f"/api/v1/{path}", **options).json()

    def _job(self, project: int, path: str, **options: Any) -> int:
        """Start one, and wait for its end."""
        job = self._api("POST", f"projects/{project}/{path}", **options)

        def ended() -> bool:
            job.update(self._api("GET", f"projects/{project}/jobs/{job['id']}/"))
            return job["state"] not in ("queued", "running")

        self.wait_until(ended, f"did not end its {job['kind']}")
        if job["state"] != "done":
            raise UserError(f"Glossator's {job['kind']} failed: {job['error']}")
        return int(job["id"])

"""doccano: gunicorn and a Celery worker, on SQLite."""

import json
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from benchmarks.corpus import relations_of
from benchmarks.products.environments import installed
from benchmarks.products.product import HOST, USERNAME, Product, SavedSpan, Stored
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.schema import Schema

_REQUIREMENTS = ("doccano==1.8.4", "numpy==1.26.4", "marshmallow==3.26.2", "setuptools==79.0.1")


class Doccano(Product):
    name = "doccano"
    login_path = "/auth"

    def set_up(self) -> None:
        programs = installed(_REQUIREMENTS)
        # It has no option for its address, and would listen on every interface.
        [cli] = programs.parent.glob("lib/*/site-packages/backend/cli.py")
        source = cli.read_text().replace('"0.0.0.0"', f'"{HOST}"')
        if f'"{HOST}"' not in source:
            raise UserError(f"The address to listen on was not found in {cli}.")
        cli.write_text(source)
        self.program = programs / "doccano"
        self.environment["DOCCANO_HOME"] = str(self.folder)
        self.run(self.program, "init")
        self.run(self.program, "createuser", "--username", USERNAME, "--password", self.password)

    def start(self) -> None:
        self.spawn(self.program, "webserver", "--port", self.port)
        self.spawn(self.program, "task")

    def log_in(self) -> None:
        account = {"username": USERNAME, "password": self.password}
        self.request("POST", "/v1/auth/login/", json=account)

    def create_project(self, name: str, schema: Schema) -> int:
        settings = {
            "name": name,
            "description": name,
            "project_type": "SequenceLabeling",
            "resourcetype": "SequenceLabelingProject",
            "allow_overlapping": True,
            "use_relation": True,
        }
        project = self.request("POST", "/v1/projects", json=settings).json()["id"]
        for kind in schema.spans:
            key = kind.name[0].lower()
            label = {"text": kind.name, "suffix_key": key, "background_color": kind.colour}
            self.request("POST", f"/v1/projects/{project}/span-types", json=label)
        return int(project)

    def import_file(self, schema: Schema, documents: Sequence[Document]) -> bytes:
        return "\n".join(json.dumps(_record(document)) for document in documents).encode()

    def upload(self, project: int, file: bytes, *, own: bool = False) -> None:
        files = {"filepond": ("documents.jsonl", file)}
        upload = self.request("POST", "/v1/fp/process/", files=files).text
        order = {"format": "JSONL", "task": "RelationExtraction", "uploadIds": [upload]}
        self._task(f"/v1/projects/{project}/upload", order)

    def listed(self, project: int, documents: Sequence[Document]) -> list[Stored]:
        examples = self.request("GET", f"/v1/projects/{project}/examples?limit={len(documents)}")
        editor = f"{self.url}/projects/{project}/sequence-labeling"
        places = {
            example["meta"]["name"]: (example["id"], f"{editor}?page={page}")
            for page, example in enumerate(examples.json()["results"], 1)
        }
        return [Stored(document, project, *places[document.name]) for document in documents]

    def fetch(self, stored: Stored) -> Any:
        example = f"/v1/projects/{stored.project}/examples/{stored.id}"
        return [self.request("GET", example + part).json() for part in ("", "/spans", "/relations")]

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        types = {key: name for name, key in self._span_types(stored).items()}
        _, spans, relations = self.fetch(stored)
        found = [(span["start_offset"], span["end_offset"], types[span["label"]]) for span in spans]
        return found, len(relations)

    def saver(self, stored: Stored) -> Callable[[SavedSpan], None]:
        types = self._span_types(stored)

        def save(span: SavedSpan) -> None:
            body = {"start_offset": span[0], "end_offset": span[1], "label": types[span[2]]}
            path = f"/v1/projects/{stored.project}/examples/{stored.id}/spans"
            self.request("POST", path, json=body)

        return save

    def export(self, project: int) -> bytes:
        path = f"/v1/projects/{project}/download"
        task = self._task(path, {"format": "JSONL", "exportApproved": False})
        return self.request("GET", path, params={"taskId": task}).content

    def spans_in(self, exported: bytes) -> list[int]:
        with ZipFile(BytesIO(exported)) as archive:
            lines = archive.read(f"{USERNAME}.jsonl").splitlines()
        return [len(json.loads(line)["entities"]) for line in lines]

    def _span_types(self, stored: Stored) -> dict[str, int]:
        types = self.request("GET", f"/v1/projects/{stored.project}/span-types").json()
        return {kind["text"]: kind["id"] for kind in types}

    def _task(self, path: str, order: dict[str, Any]) -> str:
        """Start one, and wait for its end."""
        task = self.request("POST", path, json=order).json()["task_id"]
        self.wait_until(
            lambda: self.request("GET", f"/v1/tasks/status/{task}").json()["ready"],
            "did not finish its task",
        )
        return str(task)


def _record(document: Document) -> dict[str, Any]:
    spans = spans_of(document.items or ())
    ids = {span.id: number for number, span in enumerate(spans)}
    return {
        "name": document.name,
        "text": document.text,
        "entities": [
            {"id": ids[s.id], "label": s.type, "start_offset": s.start, "end_offset": s.end}
            for s in spans
        ],
        "relations": [
            {"from_id": ids[link.source], "to_id": ids[link.target], "type": link.type}
            for link in relations_of(document)
        ],
    }

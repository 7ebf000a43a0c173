"""doccano: gunicorn and a Celery worker, on SQLite."""

import json
from collections.abc import Sequence
from typing import Any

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

    def add_project(self, name: str, schema: Schema, documents: Sequence[Document]) -> list[Stored]:
        settings = {
            "name": name,
            "description": name,
            "project_type": "SequenceLabeling",
            "resourcetype": "SequenceLabelingProject",
            "allow_overlapping": True,
            "use_relation": True,
        }
        project = self.request("POST", "/v1/projects", json=settings).json()["id"]
        api = f"/v1/projects/{project}"
        for kind in schema.spans:
            key = kind.name[0].lower()
            label = {"text": kind.name, "suffix_key": key, "background_color": kind.colour}
            self.request("POST", f"{api}/span-types", json=label)
        self._upload(api, documents)
        examples = self.request("GET", f"{api}/examples", params={"limit": len(documents)}).json()
        editor = f"{self.url}/projects/{project}/sequence-labeling"
        places = {
            example["meta"]["name"]: (example["id"], f"{editor}?page={page}")
            for page, example in enumerate(examples["results"], 1)
        }
        return [Stored(document, project, *places[document.name]) for document in documents]

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        api = f"/v1/projects/{stored.project}"
        types = {t["id"]: t["text"] for t in self.request("GET", f"{api}/span-types").json()}
        spans = self.request("GET", f"{api}/examples/{stored.id}/spans").json()
        relations = self.request("GET", f"{api}/examples/{stored.id}/relations").json()
        found = [(span["start_offset"], span["end_offset"], types[span["label"]]) for span in spans]
        return found, len(relations)

    def _upload(self, api: str, documents: Sequence[Document]) -> None:
        file = ("documents.jsonl", "\n".join(json.dumps(_record(d)) for d in documents))
        upload = self.request("POST", "/v1/fp/process/", files={"filepond": file}).text
        order = {"format": "JSONL", "task": "RelationExtraction", "uploadIds": [upload]}
        task = self.request("POST", f"{api}/upload", json=order).json()["task_id"]
        self.wait_until(
            lambda: self.request("GET", f"/v1/tasks/status/{task}").json()["ready"],
            "did not finish the import",
        )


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

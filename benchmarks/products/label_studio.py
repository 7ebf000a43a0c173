"""Label Studio: its own server, on SQLite, with its analytics and update checks off."""

import json
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.corpus import relations_of
from benchmarks.products.environments import installed
from benchmarks.products.product import EMAIL, HOST, Product, SavedSpan, Stored
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.schema import Schema


class LabelStudio(Product):
    name = "label-studio"
    login_path = "/user/login/"

    def set_up(self) -> None:
        self.program = installed(["label-studio==1.23.2"]) / "label-studio"
        self.environment |= {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.folder),
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }

    def start(self) -> None:
        self.spawn(
            *(self.program, "start", "--no-browser", "--internal-host", HOST, "--port", self.port),
            *("--username", EMAIL, "--password", self.password),
        )

    def log_in(self) -> None:
        self.submit_login(email=EMAIL)

    def create_project(self, name: str, schema: Schema) -> int:
        settings = {"title": name, "label_config": _label_config(schema)}
        return int(self.request("POST", "/api/projects/", json=settings).json()["id"])

    def import_file(self, schema: Schema, documents: Sequence[Document]) -> bytes:
        return json.dumps([_task(document) for document in documents]).encode()

    def upload(self, project: int, file: bytes, *, own: bool = False) -> None:
        headers = {"Content-Type": "application/json"}
        self.request("POST", f"/api/projects/{project}/import", data=file, headers=headers)

    def listed(self, project: int, documents: Sequence[Document]) -> list[Stored]:
        wanted = {"project": project, "page_size": len(documents), "include": "id"}
        tasks = self.request("GET", "/api/tasks/", params=wanted).json()["tasks"]
        return [
            Stored(document, project, task, f"{self.url}/projects/{project}/data?task={task}")
            for document, task in zip(documents, sorted(one["id"] for one in tasks), strict=True)
        ]

    def fetch(self, stored: Stored) -> Any:
        return self.request("GET", f"/api/tasks/{stored.id}/").json()

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        task = self.fetch(stored)
        # Edits in its editor are saved as a draft until Update is pressed.
        results = (task["drafts"] or task["annotations"])[0]["result"]
        values = [result["value"] for result in results if result["type"] == "labels"]
        spans = [(value["start"], value["end"], value["labels"][0]) for value in values]
        return spans, len(results) - len(spans)

    def saver(self, stored: Stored) -> Callable[[SavedSpan], None]:
        [annotation] = self.fetch(stored)["annotations"]

        def save(span: SavedSpan) -> None:
            # It has no request for one span: the whole annotation is sent again.
            body = {
                "result": [*annotation["result"], _span(uuid.uuid4().hex, span, stored.document)]
            }
            self.request("PATCH", f"/api/annotations/{annotation['id']}/", json=body)
            annotation.update(body)

        return save

    def export(self, project: int) -> bytes:
        return self.request("GET", f"/api/projects/{project}/export?exportType=JSON").content

    def spans_in(self, exported: bytes) -> list[int]:
        return [
            sum(result["type"] == "labels" for result in task["annotations"][0]["result"])
            for task in json.loads(exported)
        ]


def _label_config(schema: Schema) -> str:
    relations = "".join(f'<Relation value="{kind.name}"/>' for kind in schema.relations)
    labels = "".join(
        f'<Label value="{kind.name}" background="{kind.colour}" hotkey="{kind.name[0].lower()}"/>'
        for kind in schema.spans
    )
    return (
        f'<View><Relations>{relations}</Relations><Labels name="label" toName="text">{labels}'
        '</Labels><Text name="text" value="$text"/></View>'
    )


def _span(key: str, span: SavedSpan, document: Document) -> dict[str, Any]:
    start, end, name = span
    value = {"start": start, "end": end, "text": document.text[start:end], "labels": [name]}
    return {"id": key, "type": "labels", "from_name": "label", "to_name": "text", "value": value}


def _task(document: Document) -> dict[str, Any]:
    spans = [
        _span(span.id, (span.start, span.end, span.type), document)
        for span in spans_of(document.items or ())
    ]
    relations = [
        {
            "type": "relation",
            "from_id": link.source,
            "to_id": link.target,
            "direction": "right",
            "labels": [link.type],
        }
        for link in relations_of(document)
    ]
    return {"data": {"text": document.text}, "annotations": [{"result": [*spans, *relations]}]}

"""Label Studio: its own server, on SQLite, with its analytics and update checks off."""

from collections.abc import Sequence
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

    def add_project(self, name: str, schema: Schema, documents: Sequence[Document]) -> list[Stored]:
        settings = {"title": name, "label_config": _label_config(schema)}
        project = self.request("POST", "/api/projects/", json=settings).json()["id"]
        ids = self.request(
            "POST",
            f"/api/projects/{project}/import?return_task_ids=true",
            json=[_task(document) for document in documents],
        ).json()["task_ids"]
        return [
            Stored(document, project, task, f"{self.url}/projects/{project}/data?task={task}")
            for document, task in zip(documents, ids, strict=True)
        ]

    def saved(self, stored: Stored) -> tuple[list[SavedSpan], int]:
        task = self.request("GET", f"/api/tasks/{stored.id}/").json()
        # Edits are saved as a draft until Update is pressed.
        results = (task["drafts"] or task["annotations"])[0]["result"]
        values = [result["value"] for result in results if result["type"] == "labels"]
        spans = [(value["start"], value["end"], value["labels"][0]) for value in values]
        return spans, len(results) - len(spans)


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


def _task(document: Document) -> dict[str, Any]:
    spans = [
        {
            "id": span.id,
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {
                "start": span.start,
                "end": span.end,
                "text": span.quote(document.text),
                "labels": [span.type],
            },
        }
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

"""A simulated annotator, who sends what the editor sends and remembers what was acknowledged."""

import secrets
from collections import defaultdict
from random import Random
from typing import Any

import requests

Json = dict[str, Any]
_EDITORS_PATIENCE = 30


class RefusedError(Exception):
    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"{response.url} answered {response.status_code}: {response.text:.200}")
        self.response = response


FAILURES = (RefusedError, requests.RequestException)


class Visitor:
    """Someone whose login was made for them, so that nobody waits for a password's hash."""

    def __init__(self, url: str, cookies: dict[str, str]) -> None:
        self.url, self.http, token = url, requests.Session(), secrets.token_hex(16)
        self.http.trust_env = False
        self.http.cookies.update(cookies | {"csrftoken": token})
        self.http.headers["X-CSRFToken"] = token

    def get(self, path: str) -> requests.Response:
        return self._request("GET", path)

    def post(self, path: str, **options: Any) -> requests.Response:
        return self._request("POST", path, **options)

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.http.request(method, self.url + path, timeout=_EDITORS_PATIENCE, **options)
        if not response.ok:
            raise RefusedError(response)
        return response


class Annotator(Visitor):
    """Each edit adds one span. One that fails stays `unsent`, and the next save sends it again."""

    def __init__(self, url: str, cookies: dict[str, str], project: int, span_type: str) -> None:
        super().__init__(url, cookies)
        self.project, self.span_type, self.chance = project, span_type, Random(str(cookies))
        self.document: Json = {}
        self.unsent: Json | None = None
        self.acknowledged: defaultdict[int, list[Json]] = defaultdict(list)

    @property
    def api(self) -> str:
        return f"/api/v1/documents/{self.document['id']}/"

    def edit_count(self) -> int:
        return sum(map(len, list(self.acknowledged.values())))

    def open(self, document_id: int) -> None:
        self.document = self.get(f"/api/v1/documents/{document_id}/").json()

    def open_next(self) -> None:
        """Where the queue is empty, no document is open afterwards."""
        page, self.document = self.get(f"/projects/{self.project}/next/"), {}
        if "/documents/" in page.url:
            self.open(int(page.url.split("/")[-2]))

    def save(self) -> None:
        if self.unsent is None:
            span = self._new_span()
            operations = [{"id": span["id"], "after": span}]
            self.unsent = {"batch": secrets.token_hex(8), "operations": operations}
        batch = self.unsent | {"base_revision": self.document["revision"]}
        self.document["revision"] = self.post(f"{self.api}edits/", json=batch).json()["revision"]
        self.acknowledged[self.document["id"]].append(batch["operations"][0]["after"])
        self.unsent = None

    def suggestions(self) -> Json:
        known = self.document["suggestions"]["model"]
        self.document["suggestions"] |= self.get(f"{self.api}suggestions/?model={known}").json()
        return dict(self.document["suggestions"])

    def finish(self) -> None:
        answer = self.post(f"{self.api}finish/", json={"revision": self.document["revision"]})
        self.document = {}
        if following := answer.json()["next_to_do"]:
            self.open(following)

    def discrepancies(self) -> list[str]:
        """Where the site differs from what it acknowledged. A repeat shows in the revision."""
        found = []
        for key, spans in self.acknowledged.items():
            stored = self.get(f"/api/v1/documents/{key}/?ahead").json()
            there = list(map(_essence, stored["entries"]))
            found += [f"{key} lost {span['id']}" for span in spans if _essence(span) not in there]
            if stored["revision"] > len(spans):
                found.append(f"{key} has {stored['revision']} revisions for {len(spans)} edits")
        return found

    def _new_span(self) -> Json:
        """Half of the time one of the model's, where it has one to offer."""
        taken = {span["id"] for span in self.acknowledged[self.document["id"]]}
        items = self.document["suggestions"]["items"]
        offers = [item for item in items if item["kind"] == "span" and item["id"] not in taken]
        if offers and self.chance.random() < 0.5:
            return {**offers[0], "origin": "accepted"}
        start = self.chance.randrange(len(self.document["text"]) - 5)
        name, fragments = f"s{secrets.token_hex(8)}", [[start, start + 5]]
        return {"kind": "span", "id": name, "type": self.span_type, "fragments": fragments}


def _essence(span: Json) -> tuple[object, ...]:
    return span["id"], span["type"], span["fragments"]

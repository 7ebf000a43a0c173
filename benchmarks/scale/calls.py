"""A request as a row of the benchmark, and the making and timing of it."""

import json
import re
import time
import zlib
from dataclasses import dataclass, field
from itertools import count
from statistics import median
from typing import Any

import requests
from django.contrib.messages import ERROR
from django.core.signing import b64_decode

from benchmarks.products.product import USERNAME
from benchmarks.scale.sites import Figures, Site
from mlcore.errors import UserError

ANNOTATOR, VISITOR = "annotator", ""
MOST_SAMPLES = 7
_ENOUGH_SECONDS = 3


@dataclass(frozen=True)
class Call:
    """`line` is the method and the address. `body` is JSON for the API, and a form for a page.

    A name in braces, in either, stands for a value: one of the site's scene, `n` for a number
    not used before, or a field of the answer to the untimed call that this one comes `after`.
    `files` name those in the site's folder. `status` is for an answer other than the usual.
    """

    line: str
    body: dict[str, Any] | None = None
    files: dict[str, str] = field(default_factory=dict)
    after: "Call | None" = None
    by: str = USERNAME
    status: int | None = None
    note: str = ""

    @property
    def name(self) -> str:
        short = self.line.replace("/api/v1/", "/").replace("/projects/{project}/", "…/")
        return f"{short} ({self.note})" if self.note else short


class Caller:
    """Makes calls to a running site, as each of the people that they are `by`."""

    def __init__(self, site: Site) -> None:
        self.site, self.numbers = site, count()
        self.unused = {k: iter(ids) for k, ids in site.scene.items() if isinstance(ids, list)}
        self.sessions: dict[str, requests.Session] = {}

    def time(self, call: Call) -> Figures:
        """The first time, and the median of those that follow. A slow call is made less often."""
        samples: list[float] = []
        while len(samples) <= MOST_SAMPLES and sum(samples[1:]) < _ENOUGH_SECONDS:
            samples.append(self.make(call)[0])
            if not call.line.startswith("GET"):
                self._cancel_jobs()
        return {"seconds": median(samples[1:]), "first": samples[0]}

    def make(self, call: Call, values: "Values | None" = None) -> tuple[float, "Values"]:
        values = Values(self) if values is None else values
        if call.after:
            self.make(call.after, values)
        method, address = call.line.format_map(values).split(" ", 1)
        is_api, session = address.startswith("/api/v1/"), self._session(call.by)
        options: dict[str, Any] = {
            "json" if is_api and not call.files else "data": values.put_into(call.body),
            "files": {k: (v, (self.site.folder / v).read_bytes()) for k, v in call.files.items()},
            "headers": {"X-CSRFToken": session.cookies.get("csrftoken")},
        }
        start = time.perf_counter()
        answer = session.request(method, self.site.url + address, allow_redirects=False, **options)
        seconds = time.perf_counter() - start
        _check(call, answer, is_api)
        session.cookies.set("messages", None)
        if is_api and "json" in answer.headers.get("Content-Type", ""):
            values.update(answer.json())
        elif number := re.search(r"(\d+)/$", answer.headers.get("Location", "")):
            values["id"] = int(number[1])
        return seconds, values

    def _cancel_jobs(self) -> None:
        """With no worker to end them, they would stand in the way of the next request."""
        jobs = "/api/v1/projects/{project}/jobs/"
        for job in self.make(Call(f"GET {jobs}?page_size=5"))[1]["results"]:
            if job["state"] == "queued":
                self.make(Call(f"POST {jobs}{job['id']}/cancel/"))

    def _session(self, name: str) -> requests.Session:
        if name == VISITOR or name not in self.sessions:
            session = self.sessions[name] = self.site.http = requests.Session()
            session.trust_env = False
            if name == VISITOR:
                self.site.request("GET", self.site.login_path)
            else:
                self.site.submit_login(username=name)
        return self.sessions[name]


class Values(dict[str, Any]):
    """Those of one call and of the calls before it. A list in the scene gives each its next."""

    def __init__(self, caller: Caller) -> None:
        super().__init__(n=next(caller.numbers))
        self.caller = caller

    def __missing__(self, key: str) -> Any:
        unused = self.caller.unused
        self[key] = next(unused[key]) if key in unused else self.caller.site.scene[key]
        return self[key]

    def put_into(self, body: Any) -> Any:
        if isinstance(body, dict):
            return {key: self.put_into(inner) for key, inner in body.items()}
        if isinstance(body, list):
            return list(map(self.put_into, body))
        if not isinstance(body, str):
            return body
        if alone := re.fullmatch(r"\{(\w+)((?:\[\w+])*)}", body):
            value = self[alone[1]]
            for key in re.findall(r"\w+", alone[2]):
                value = value[int(key) if key.isdecimal() else key]
            return value
        return body.format_map(self)


def _check(call: Call, answer: requests.Response, is_api: bool) -> None:
    """A refusal is quick, and must not pass for the work. A page redirects after a form."""
    usual = [302] if answer.request.method == "POST" and not is_api else range(200, 300)
    refusals = [text for _, level, text, *_ in _messages(answer) if level == ERROR]
    if refusals or answer.status_code not in ([call.status] if call.status else usual):
        raise UserError(f"{call.name} gave {answer.status_code}: {refusals or answer.text[:300]}")


def _messages(answer: requests.Response) -> list[list[Any]]:
    """What the next page would say, as Django keeps it in a cookie, less its marker."""
    if not (signed := (answer.cookies.get("messages") or "").strip('"')):
        return []
    content = b64_decode(signed.partition(":")[0].lstrip(".").encode())
    stored = json.loads(zlib.decompress(content) if signed.startswith(".") else content)
    return [message[1:] for message in stored]

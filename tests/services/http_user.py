"""The site's pages and API over plain HTTP, for tests that need no browser."""

import json
import re

import requests

from tests.site import PASSWORD, wait_for


class HttpUser(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.trust_env = False
        self.base = site.url

    def page(self, path):
        response = self.get(self.base + path)
        response.raise_for_status()
        return response

    def submit(self, path, **options):
        response = self.post(
            self.base + path, headers={"X-CSRFToken": self.cookies["csrftoken"]}, **options
        )
        response.raise_for_status()
        return response

    def become_admin(self, site):
        link = wait_for(lambda: re.search(r"/setup/\w+/", site.log.read_text()))[0]
        self.page(link)
        self.submit(link, data={"username": "lead", "password1": PASSWORD, "password2": PASSWORD})
        return self

    def wait_until_shown(self, path, pattern):
        return wait_for(lambda: re.search(pattern, self.page(path).text), seconds=120)


def do_the_main_job(site):
    """From first start, through training and a suggestion, to an export that holds it."""
    user = HttpUser(site).become_admin(site)
    project = user.submit("/projects/demo/").url.removeprefix(site.url)
    user.wait_until_shown(f"{project}models/", "Version 1")
    editor = user.page(f"{project}next/")
    for asset in re.findall(r'"(/static/[^"]+)"', editor.text):
        assert "immutable" in user.page(asset).headers["Cache-Control"]
    api = f"/api/v1/documents/{editor.url.split('/')[-2]}/"
    user.wait_until_shown(f"{api}suggestions/", '"state":"ready"')
    document = user.page(api).json()
    span = document["suggestions"]["items"][0] | {"origin": "accepted"}
    operations = [{"id": span["id"], "after": span}]
    user.submit(f"{api}edits/", json={"batch": "one", "base_revision": 0, "operations": operations})
    user.submit(f"{api}finish/", json={"revision": 1})
    user.submit(f"{project}export/", data={"format": "jsonl"})
    download = user.wait_until_shown(f"{project}export/", rf"{project}export/\d+/")[0]
    exported = [json.loads(line) for line in user.page(download).content.splitlines()]
    assert [record["items"] for record in exported if record["name"] == document["name"]] == [
        [span]
    ]

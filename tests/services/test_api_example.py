"""The script in docs/api.md, as it stands there, against a real site with real workers."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.services.http_user import HttpUser
from tests.site import ADMIN, PASSWORD, ROOT


@pytest.fixture(scope="module")
def token(site):
    with HttpUser(site) as user:
        user.page("/login/")
        user.submit("/login/", data={"username": ADMIN, "password": PASSWORD})
        page = user.submit("/tokens/", data={"name": "The example"})
    return re.search(r"glossator_[0-9a-f]{64}", page.text)[0]


def test_the_docs_example_imports_trains_annotates_and_exports(site, token, tmp_path):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    (corpus := tmp_path / "corpus").mkdir()
    for path in sorted((ROOT / "annotator/demo/labelled").iterdir())[-24:]:
        shutil.copy(path, corpus)
    # With the script's own functions, take its model out as a zip and load that again.
    script += """
zipped = call("GET", project + "models/1/file/").content
print(result_of(call("POST", project + "models/", files={"upload": zipped}).json())["summary"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script, corpus],
        env=os.environ | {"GLOSSATOR_URL": site.url, "GLOSSATOR_TOKEN": token},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^Material: .*nanorods", done.stdout, re.MULTILINE), done.stdout
    assert "It is version 2 here." in done.stdout
    exported = map(json.loads, (tmp_path / "gold.jsonl").read_text().splitlines())
    texts = {path.stem: path.read_text() for path in corpus.glob("*.txt")}
    assert {one["name"]: one["text"] for one in exported} == texts

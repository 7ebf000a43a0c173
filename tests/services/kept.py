"""The data folders in tests/fixtures, which tests/kept_site.py made."""

import json
import shutil
import subprocess
import sys

from tests.services.http_user import HttpUser
from tests.site import ADMIN, PASSWORD, ROOT

KEPT = sorted((ROOT / "tests/fixtures/sites").glob("*.zip"))


def unpack(archive, site):
    """Gives the facts that were noted when it was made."""
    shutil.unpack_archive(archive, site.folder)
    return json.loads((site.folder / "facts.json").read_text())


def facts_of(site):
    command = [sys.executable, "-m", "tests.kept_site", "--facts"]
    return json.loads(subprocess.check_output(command, env=site.environment, cwd=ROOT))


def logged_in(site):
    user = HttpUser(site)
    user.page("/login/")
    answer = user.submit("/login/", data={"username": ADMIN, "password": PASSWORD})
    assert "Log out" in answer.text
    return user

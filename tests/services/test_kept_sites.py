"""A data folder from each release opens whole, and using it reaches no other host."""

import re

import pytest

from tests.services.kept import KEPT, facts_of, logged_in, unpack
from tests.site import ROOT

# Python runs this first in every process of the site.
WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        place = arguments[1] if event in ("socket.connect", "socket.sendto") else arguments[:1]
        if isinstance(place, tuple):
            with open(os.environ["HOSTS_ASKED"], "a") as log:
                print(place[0], file=log)

sys.addaudithook(watch)
"""
PAGES = ["", "dashboard/", "review/", "agreement/", "schema/", "members/", "documents/deleted/"]
PAGES += ["models/", "models/1/", "models/1/errors/", "models/1/download/", "settings/"]


def test_there_is_one():
    assert KEPT


@pytest.mark.parametrize("archive", KEPT, ids=lambda path: path.stem)
def test_a_kept_folder_opens_whole(archive, new_site, tmp_path):
    facts, asked = unpack(archive, new_site), tmp_path / "asked"
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    new_site.environment |= {"PYTHONPATH": f"{tmp_path}:{ROOT}", "HOSTS_ASKED": str(asked)}
    assert facts_of(new_site) == facts

    user, project = logged_in(new_site.start()), "/projects/2/"
    for end in PAGES:
        assert user.page(project + end).url.endswith(project + end)
    assert "Is a symbol a material?" in user.page(f"{project}review/").text
    assert "Zinc oxide and" in user.page(f"{project}search/?phrase=iron").text
    download = re.search(rf"{project}export/\d+/", user.page(f"{project}export/").text)[0]
    assert len(user.page(download).content.splitlines()) == 16

    documents = facts["Kept"]["documents"]
    ids = {one["text"][1]: pk for pk, one in documents.items()}
    disputed = ids["Zinc oxide and iron melt."]
    draft = user.page(f"/api/v1/documents/{disputed}/review/").json()["entries"]
    assert len(draft) == len(documents[disputed]["sets"]["the review"][-1]) > 1
    assert "Added Task" in user.page(f"{project}documents/{disputed}/history/").text

    (tmp_path / "new.txt").write_text("We like light metals such as sodium (Na). Our aim is new.")
    new_site.run("import", "Kept", tmp_path / "new.txt")
    new = max(map(int, documents)) + 1
    user.wait_until_shown(f"/api/v1/documents/{new}/suggestions/", '"ready".*"Material"')
    assert set(asked.read_text().split()) == {"127.0.0.1"}

"""Backing up while people work, restoring, and moving between the databases."""

import itertools
import json
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.services.kept import KEPT, facts_of, logged_in, unpack
from tests.site import Site, wait_for


@pytest.fixture
def another_site(tmp_path):
    made = []

    def make(**environment):
        made.append(Site(tmp_path / f"site-{len(made)}", **environment))
        return made[-1]

    yield make
    for site in made:
        site.stop()


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "backup.json"}


def rows(path, table):
    names, *lines = map(json.loads, contents(path)[f"tables/annotator_{table}.jsonl"].splitlines())
    return [dict(zip(names, line, strict=True)) for line in lines]


def save(user, document, revision):
    """Each save adds a span, so a set's revision is also its number of entries."""
    span = {"kind": "span", "id": f"S{revision}", "type": "Material"}
    span["fragments"] = [[revision, revision + 1]]
    body = {"batch": span["id"], "base_revision": revision}
    body["operations"] = [{"id": span["id"], "after": span}]
    user.submit(f"/api/v1/documents/{document}/edits/", json=body)


def test_a_site_moves_to_postgres_and_s3_and_back_and_nothing_changes(
    another_site, new_database, bucket, tmp_path
):
    first, lab = another_site(), another_site(DATABASE_URL=new_database(), **bucket)
    last = another_site(GLOSSATOR_FILES=str(tmp_path / "shared"))
    facts = unpack(KEPT[0], first)
    one, two = tmp_path / "one.zip", tmp_path / "two.zip"
    first.run("backup", one)
    assert one.stat().st_mode & 0o077 == 0
    assert "secret key" not in lab.run("restore", one).stderr
    assert facts_of(lab) == facts

    def run_with(site, *arguments, **streams):
        subprocess.run([*site.command, *arguments], env=site.environment, check=True, **streams)

    with two.open("wb") as out:
        run_with(lab, "backup", "-", stdout=out)
    run_with(last, "restore", "-", input=two.read_bytes())
    assert facts_of(last) == facts
    kept = {name: data for name, data in contents(one).items() if name.startswith("files/")}
    assert len(kept) > 3
    assert all((tmp_path / "shared" / name[6:]).read_bytes() == kept[name] for name in kept)
    assert rows(one, "edit") == rows(two, "edit") != []
    assert contents(one)["secret-key"] == (last.folder / "data/secret-key").read_bytes()

    # New rows get new ids, and the search index has been made again.
    user = logged_in(lab.start("--no-workers"))
    save(user, 17, 0)
    assert "Zinc oxide and" in user.page("/projects/2/search/?phrase=iron").text
    assert user.page("/projects/2/models/1/download/").content.startswith(b"PK")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_backup_is_of_one_moment_and_people_save_meanwhile(
    database, another_site, request, tmp_path
):
    url = request.getfixturevalue("new_database")() if database == "postgres" else ""
    site = another_site(DATABASE_URL=url)
    (tmp_path / "long.txt").write_text("z" * 20_000)
    (tmp_path / "long.ann").write_text("T1\tMaterial 0 20000\t" + "z" * 20_000)
    site.run("import", "Busy", tmp_path / "long.txt")
    site.add_user()
    user, saved, enough = logged_in(site.start("--no-workers")), [], threading.Event()

    def keep_saving():
        for revision in itertools.takewhile(lambda _: not enough.is_set(), itertools.count()):
            save(user, 1, revision)
            saved.append(revision)

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(keep_saving)
        try:
            before = wait_for(lambda: len(saved))
            site.run("backup", backup := tmp_path / "backup.zip")
        finally:
            enough.set()
        saving.result()
    (own,) = rows(backup, "annotationset")
    entries = json.loads(own["entries_json"])["entries"]
    assert before <= own["revision"] == len(entries) == len(rows(backup, "edit")) < len(saved)


def test_an_earlier_version_s_backup_is_migrated(another_site, tmp_path):
    old, new = another_site(), another_site(GLOSSATOR_SECRET_KEY="another-key")
    facts = unpack(KEPT[0], old)
    old.run("migrate", "annotator", "0009")
    old.run("backup", backup := tmp_path / "backup.zip")
    assert "tables/annotator_token.jsonl" not in contents(backup)
    assert "must log in again" in new.run("restore", backup).stderr
    new.run("migrate", "--check")
    assert facts_of(new) == facts


def test_what_would_lose_data_is_refused_in_a_line(another_site, tmp_path):
    used, new = another_site(), another_site()
    unpack(KEPT[0], used)
    used.run("backup", good := tmp_path / "good.zip")

    def refusal(site, *arguments):
        done = site.run(*arguments, check=False)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        return done.stderr

    def changed(name, change):
        with zipfile.ZipFile(good) as old, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
            for one in old.namelist():
                if (data := change(old.read(one)) if name in one else old.read(one)) is not None:
                    bad.writestr(one, data)
        return tmp_path / "bad.zip"

    assert "exists" in refusal(used, "backup", good)
    assert "no site here" in refusal(new, "backup", good, "--force")
    assert "has accounts" in refusal(used, "restore", good)
    (cut := tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-100])
    assert "not a whole backup" in refusal(new, "restore", cut)
    newer = changed("backup.json", lambda data: data.replace(b"0001_initial", b"9999_later"))
    assert "newer Glossator" in refusal(new, "restore", newer)
    short = changed("tables/annotator_edit.jsonl", lambda data: data.split(b"\n")[0])
    assert "annotator_edit do not fit" in refusal(new, "restore", short)
    assert "lacks 1 stored file" in refusal(new, "restore", changed("pairs.json", lambda _: None))
    no_edits = changed("annotator_edit", lambda _: None)
    assert "lacks tables/annotator_edit" in refusal(new, "restore", no_edits)
    assert "documents 21" in new.run("restore", good).stdout


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_backup_that_was_unpacked_and_zipped_again_is_restored(another_site, tmp_path, slash):
    old, new = another_site(), another_site()
    facts = unpack(KEPT[0], old)
    old.run("backup", good := tmp_path / "good.zip")
    with zipfile.ZipFile(good) as archive, zipfile.ZipFile(tmp_path / "again.zip", "w") as again:
        for name in ("site/", "site/files/", "__MACOSX/site/._backup.json"):
            again.writestr(name.replace("/", slash), b"")
        for name in archive.namelist():
            saved = archive.read(name) + (b"" if name.startswith("files/") else b"\r\n")
            again.writestr(f"site/{name}".replace("/", slash), saved)
    assert "secret key" not in new.run("restore", tmp_path / "again.zip").stderr
    assert facts_of(new) == facts
    assert (new.folder / "data/secret-key").read_bytes() == contents(good)["secret-key"]

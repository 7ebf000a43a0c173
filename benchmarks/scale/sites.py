"""A filled site, and the copies of it that the rows are timed on."""

import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.products.glossator import Glossator
from benchmarks.products.product import HOST
from benchmarks.scale import databases

Figures = dict[str, float]
INSIDE = (sys.executable, "-m", "benchmarks.scale.inside")
_PASSED_ON = ("HF_", "GLOSSATOR_CORPORA", "OMP_NUM_THREADS")


class Site(Glossator):
    """It has no workers, so that each job is timed alone. With no `server` it is on SQLite."""

    def __init__(self, folder: Path, server: str, database: str) -> None:
        super().__init__(folder)
        self.server, self.database = server, database
        self.scene: dict[str, Any] = {}
        self.environment["HF_HOME"] = str(Path.home() / ".cache/huggingface")
        self.environment |= {k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)}
        self.environment |= {
            # The code beside this file is timed, even where another copy is installed.
            "PYTHONPATH": str(Path(__file__).resolve().parents[2]),
            "GLOSSATOR_DATA_DIR": str(folder / "data"),
            "DATABASE_URL": server and databases.address(server, database),
        }

    def start(self) -> None:
        self.spawn(self.program, "serve", "--host", HOST, "--port", self.port, "--no-workers")
        self.wait_until(self.answers, "did not start")

    def inside(self, *arguments: object) -> Any:
        self.run(*INSIDE, *arguments)
        return self.last_answer()

    def last_answer(self) -> Any:
        return json.loads(self._log.read_bytes().splitlines()[-1])

    def metered(self, *command: object) -> Figures:
        self.run(sys.executable, "-I", "-S", Path(__file__).with_name("meter.py"), *command)
        return dict(json.loads((self.folder / "meter.json").read_text()))

    def forget_texts(self) -> None:
        """So that no model finds its parses and vectors ready."""
        shutil.rmtree(self.folder / "data/glossator-cache", ignore_errors=True)

    @contextmanager
    def copy(self) -> Iterator["Site"]:
        with empty_site(self.server, like=self.database) as site:
            shutil.copytree(self.folder, site.folder, dirs_exist_ok=True)
            site.scene, site.password = self.scene, self.password
            site.run(site.program, "migrate")
            if hasattr(os, "sync"):
                os.sync()  # Or the first commits would wait for the copy to reach the disk.
            yield site


@contextmanager
def empty_site(server: str, like: str = "template1") -> Iterator[Site]:
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="glossator-scale-"))
        site = Site(Path(folder), server, _database_name())
        if server:
            databases.create(server, site.database, like)
            stack.callback(databases.drop, server, site.database)
        stack.callback(site.stop)
        yield site


def filled(folder: Path, size: int, server: str) -> Site:
    """One that an earlier run left whole in the folder is used again."""
    record = folder / "scene.json"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        record.write_text(json.dumps(_fill(Site(folder, server, _database_name()), size)))
    scene = json.loads(record.read_text())
    site = Site(folder, server, scene["database"])
    site.scene, site.password = scene, scene["password"]
    return site


def _fill(site: Site, size: int) -> dict[str, Any]:
    scene = {"database": site.database, "password": site.password}
    if site.server:
        databases.create(site.server, site.database)
    try:
        site.set_up()
        for step in site.inside("steps"):
            print(f"Filling a site with {size:,} documents: {step}", file=sys.stderr)
            scene |= site.inside("fill", step, size)
    except BaseException:
        site.stop()
        if site.server:
            databases.drop(site.server, site.database)
        raise
    if site.server:
        databases.analyse(site.server, site.database)
    # The first to see a version's scores works them out, and that is to be timed.
    shutil.rmtree(site.folder / "data/glossator-scores")
    return scene


def _database_name() -> str:
    return f"glossator_scale_{uuid.uuid4().hex}"

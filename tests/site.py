"""A real `glossator serve` on a scratch folder, driven from outside as a user would."""

import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
ADMIN = "lead"
PASSWORD = "annealing-furnace-7"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result


@dataclass
class AddedProject:
    """`ids` and `urls` are the documents', in the order given."""

    id: int
    name: str
    url: str
    ids: list[int]
    urls: list[str]


class Site:
    def __init__(self, folder, command=(sys.executable, str(ROOT / "manage.py")), **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "serve.log"
        self.process = None
        own = ("GLOSSATOR_", "DATABASE_URL", "CELERY_", "DJANGO_")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(own)
        }
        self.environment |= {"GLOSSATOR_DATA_DIR": str(self.folder / "data"), **environment}

    def start(self, *options):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *options],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        wait_for(
            lambda: "Glossator is at" in self.log.read_text() or self.process.poll() is not None
        )
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)
            self.process = None

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def run(self, *arguments, check=True):
        """Run a `glossator` command on this site's data."""
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def call(self, function, *arguments):
        """Call a function of tests/site_setup.py inside the site's own settings."""
        done = subprocess.run(
            [sys.executable, "-m", "tests.site_setup"],
            input=pickle.dumps((function, arguments)),
            env=self.environment,
            cwd=ROOT,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    def add_user(self, name=ADMIN, project=None, role=None):
        """With no project, a site admin. The password is PASSWORD."""
        self.call("add_user", name, PASSWORD, project and project.id, role)

    def add_project(self, documents, schema=None, gold=True, guidelines=""):
        key, name, ids = self.call("add_project", list(documents), schema, gold, guidelines)
        url = f"{self.url}/projects/{key}/"
        return AddedProject(key, name, url, ids, [f"{url}documents/{pk}/" for pk in ids])

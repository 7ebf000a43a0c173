"""A site whose every part is a process that a test can break, and a team to work on it."""

import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import psutil

from benchmarks.load.annotator import FAILURES, Annotator, Visitor
from benchmarks.load.inside import numbered_copies
from mlcore.formats import write_corpus
from tests.mlcore.marked_text import SCHEMA, toy_corpus
from tests.site import ROOT, Site, wait_for

PATIENCE = 300
CLAIM = '"deadline" = '
NEW_DOCUMENTS = 'INTO "annotator_document"'
_numbers = count(1)


class Worker:
    def __init__(self, site, name, queues):
        self.site, self.name, self.queues, self.process = site, name, queues, None
        self.traps, self.log = site.folder / f"{name}-traps", []
        self.traps.mkdir(exist_ok=True)

    def start(self):
        if self.process is None or self.process.poll() is not None:
            command = [
                *(sys.executable, "-m", "celery", "--app=tests.services.faults.trapped_worker"),
                *("worker", f"--queues={self.queues}", f"--hostname={self.name}@%h"),
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            ]
            environment = self.site.environment | {"TRAPS": str(self.traps)}
            self.process = subprocess.Popen(
                command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()
        return self

    def _listen(self, pipe):
        """Through a pipe, its log needs no room on a disk."""
        with pipe:
            for line in pipe:
                self.log.append(text := line.decode(errors="replace"))
                with (self.site.folder / f"{self.name}.log").open("a") as file:
                    file.write(text)

    def has_logged(self, words):
        return any(words in line for line in self.log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def set_trap(self, name, statement):
        (draft := self.traps / "draft").write_text(statement)
        draft.rename(self.traps / name)

    def wait_until_held(self):
        wait_for((self.traps / "held").exists, PATIENCE)

    def clear_traps(self):
        for path in self.traps.iterdir():
            path.unlink(missing_ok=True)

    def trainer(self):
        """The child that trains, once it has begun."""

        def children():
            with suppress(psutil.NoSuchProcess):
                worker = psutil.Process(self.process.pid)
                return [child for child in worker.children() if child.nice() > worker.nice()]

        return wait_for(children, PATIENCE)[0]


class Lab:
    """`worker` takes every job but suggesting."""

    def __init__(self, folder, model, postgres=None, redis=None):
        self.site, self.model = Site(folder, GLOSSATOR_SPACY_MODEL="blank:en"), model
        self.site.environment["GLOSSATOR_DEVICE"] = "cpu"
        self.postgres, self.redis, self.inside = postgres, redis, None
        if postgres:
            self.site.environment |= {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": redis.url}
        self.suggester = Worker(self.site, "suggester", "suggest")
        self.worker = Worker(self.site, "worker", "transfer,train")

    def mend(self):
        """Start what is not running, and drop what the last test left."""
        for server in filter(None, (self.postgres, self.redis)):
            server.start()
        if self.site.process is None:
            self.site.start("--no-workers")
        if self.inside is None or self.inside.poll() is not None:
            self.inside = subprocess.Popen(
                [sys.executable, "-m", "tests.services.faults.inside"],
                env=self.site.environment,
                cwd=ROOT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        self.call("drop_projects")
        for worker in (self.suggester, self.worker):
            worker.clear_traps()
            worker.log.clear()
            worker.start()
        return self

    def stop(self):
        for process in filter(None, (self.suggester.process, self.worker.process, self.inside)):
            process.kill()
            process.wait()
        self.site.stop()

    def call(self, function, *arguments, **options):
        pickle.dump((function, arguments, options), self.inside.stdin)
        self.inside.stdin.flush()
        return pickle.load(self.inside.stdout)

    def add_project(self, documents=0, model=False, **settings):
        """With 16 gold documents, and this many to annotate."""
        return Project(self, self.call("add_project", documents, model and self.model, settings))


class Project:
    def __init__(self, lab, key):
        self.lab, self.id, self.path = lab, key, f"/projects/{key}/"
        self.admin = self.visitor("admin")

    def call(self, function, *arguments, **options):
        return self.lab.call(function, self.id, *arguments, **options)

    def login(self, role):
        return self.lab.call("logged_in", f"{role}-{next(_numbers)}", self.id, role)

    def visitor(self, role):
        return Visitor(self.lab.site.url, self.login(role))

    def annotator(self):
        """With a document open."""
        annotator = Annotator(self.lab.site.url, self.login("annotator"), self.id, "Material")
        annotator.open_next()
        return annotator

    def jobs(self, kind):
        return self.call("jobs_of", kind)

    def ended(self, kind):
        """The jobs of this kind, once none is open."""

        def all_ended():
            found = self.jobs(kind)
            return not any(job["state"] in ("queued", "running") for job in found) and found

        return wait_for(all_ended, PATIENCE)

    def outcomes(self, kind):
        return [(job["state"], job["attempt"]) for job in self.ended(kind)]

    def train(self, admin=None):
        path = f"/api/v1/projects/{self.id}/training/"
        return (admin or self.admin).post(path, json={"preset": "classic"})

    def export(self):
        self.admin.post(f"{self.path}export/", data={"format": "jsonl"})

    def import_gold(self, documents):
        file = self.lab.site.folder / f"upload-{next(_numbers)}.jsonl"
        write_corpus(numbered_copies(toy_corpus(), documents), SCHEMA, file, "jsonl")
        self.admin.post(f"{self.path}import/", files={"files": (file.name, file.read_bytes())})
        preview = self.ended("preview")[-1]
        self.admin.post(f"{self.path}import/{preview['id']}/", data={"becomes": "gold"})


def settled_suggestions(annotator):
    def settled():
        found = annotator.suggestions()
        return found["state"] != "waiting" and found

    return wait_for(settled, PATIENCE)


@contextmanager
def saving(annotators, pause=0.01):
    """Each keeps saving, and sends again what fails, as the editor does. Gives the failures."""
    failures, stop = [], threading.Event()

    def work(annotator):
        while not stop.wait(pause):
            try:
                annotator.save()
            except FAILURES as error:
                failures.append(error)
                stop.wait(0.25)

    with ThreadPoolExecutor(len(annotators)) as pool:
        shifts = [pool.submit(work, annotator) for annotator in annotators]
        try:
            wait_for_saves(annotators)
            yield failures
            wait_for_saves(annotators)
        finally:
            stop.set()
    for shift in shifts:
        shift.result()


def wait_for_saves(annotators):
    """Until each has had three more edits acknowledged."""
    wanted = {annotator: annotator.edit_count() + 3 for annotator in annotators}
    wait_for(lambda: all(one.edit_count() >= least for one, least in wanted.items()), PATIENCE)


def discrepancies(annotators):
    return [line for annotator in annotators for line in annotator.discrepancies()]

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from kombu import Connection

from tests.services.http_user import HttpUser
from tests.site import ROOT, free_port, wait_for
from webapp.spool import Transport


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE or not process.is_running()
    except psutil.NoSuchProcess:
        return True


def trainer_of(site):
    def find():
        workers = [child for child in site.children() if "--queues=train" in child.cmdline()]
        return [
            child
            for worker in workers
            for child in worker.children()
            if child.nice() > worker.nice()
        ]

    return wait_for(find)[0]


def test_training_is_cancelled_survives_a_restart_and_nothing_outlives_the_server(new_site):
    user = HttpUser(new_site.start()).become_admin(new_site)
    user.submit("/projects/demo/")
    trainer = trainer_of(new_site)
    user.submit("/projects/1/jobs/1/cancel/")
    wait_for(lambda: is_gone(trainer), seconds=10)

    user.submit("/projects/1/models/", data={"preset": "quick"})
    trainer_of(new_site)
    children = new_site.children()
    new_site.stop()
    wait_for(lambda: all(map(is_gone, children)), seconds=10)
    assert "Traceback" not in new_site.log.read_text()

    new_site.start()
    assert "setup" not in new_site.log.read_text()
    user.wait_until_shown("/projects/1/models/", "Version 1")
    assert [(job["state"], job["attempt"]) for job in new_site.call("jobs")] == [
        ("cancelled", 1),
        ("done", 2),
    ]


def test_a_port_that_is_taken_gives_one_clear_line(site, new_site):
    done = new_site.run("serve", "--port", site.port, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("glossator: Cannot listen") and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("GLOSSATOR_URL", "lab.org", "GLOSSATOR_URL must look like"),
        ("DATABASE_URL", f"postgres://lab@127.0.0.1:{free_port()}/none", "The database failed"),
    ],
    ids=["a wrong setting", "no database"],
)
def test_a_site_that_cannot_start_gives_one_clear_line(new_site, setting, value, cause):
    new_site.environment[setting] = value
    done = new_site.run("serve", "--port", new_site.port, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"glossator: {cause}") and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import webapp.cli, annotator.management.serving", {"django"}),
        ("import webapp.starting as web; web.start()", {"rest_framework", "celery"}),
        ("import webapp.wsgi, webapp.urls, annotator.api.urls", {"torch", "spacy", "numpy"}),
    ],
    ids=["serve", "the first page", "the web process"],
)
def test_what_is_slow_to_import_waits_until_it_is_needed(new_site, code, unwanted):
    code += f"; import sys; sys.exit(sorted({unwanted} & set(sys.modules)) or 0)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=new_site.environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_the_embedded_broker_hands_each_message_to_one_of_its_readers():
    def channel():
        return Connection(transport=Transport).channel()

    def write_and_read(writer):
        own, taken = channel(), []
        for number in range(100):
            own.basic_publish(own.prepare_message(f"{writer}-{number}"), "", "load")
            taken.append(wait_for(lambda: own.basic_get("load", no_ack=True), seconds=5).body)
        return taken

    with ThreadPoolExecutor(4) as pool:
        taken = [body for bodies in pool.map(write_and_read, range(4)) for body in bodies]
    assert len(taken) == len(set(taken)) == 400

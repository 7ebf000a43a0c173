"""The command lines of the web server and of a worker."""

import os
import sys


def web_command(address: str, port: int) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "granian", "webapp.starting:start", "--factory"),
        *("--interface=wsgi", f"--host={address}", f"--port={port}", "--no-ws", "--no-log"),
        *("--blocking-threads=4", "--workers-kill-timeout=2"),
        # A thread that ends takes its connection and its compiled queries with it.
        "--blocking-threads-idle-timeout=600",
    ]


def worker_command(*queues: str) -> list[str]:
    return [
        # In a container, three copies of this warning would bury the link for the first admin.
        *(sys.executable, "-P", "-Wignore:You're running the worker with superuser privileges"),
        *("-m", "celery", "--quiet", "--app=workers.app", "worker"),
        *(f"--queues={','.join(queues)}", f"--hostname={'-'.join(queues)}-{os.getpid()}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]

import os
import socket
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from annotator.management.base import SiteCommand
from annotator.management.supervisor import Supervisor
from annotator.services import jobs, site
from mlcore.errors import UserError

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(SiteCommand):
    help = "Migrate, then run the web server and the workers until Ctrl+C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--no-workers", action="store_true", help="when they run elsewhere")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        address = _free_address(host, port)
        name = f"[{host}]" if ":" in host else host
        os.environ.setdefault("GLOSSATOR_ALLOWED_HOSTS", "*" if host in _EVERY_ADDRESS else name)
        url = f"http://{'localhost' if host in _EVERY_ADDRESS else name}:{port}"
        token = site.setup_token()
        connection.close()

        with Supervisor() as supervisor:
            web = supervisor.start("web server", _web_command(address, port))
            while not _listens(address, port):
                if web.poll() is not None:
                    raise UserError("The web server did not start. Its messages are above.")
                time.sleep(0.02)
            self.stdout.write(f"Glossator is at {url}/ with its data in {settings.DATA_DIR}")
            if token:
                link = url + reverse("setup", args=[token])
                self.stdout.write(
                    f"Create the admin account with this one-time link:\n\n    {link}\n"
                )
            self.stdout.flush()
            if not options["no_workers"]:
                for queue in dict.fromkeys(jobs.QUEUES.values()):
                    supervisor.start(f"{queue} worker", _worker_command(queue))
            supervisor.watch()


def _free_address(host: str, port: int) -> str:
    """granian shares a port that is taken instead of failing, so try it first."""
    try:
        family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        socket.create_server((address[0], port), family=family).close()
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", error)
        raise UserError(
            f"Cannot listen on {host}:{port} ({reason}). Try another --port or --host."
        ) from error
    return str(address[0])


def _listens(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), timeout=1).close()
    except OSError:
        return False
    return True


def _web_command(address: str, port: int) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "granian", "webapp.wsgi:application", "--interface=wsgi"),
        *(f"--host={address}", f"--port={port}", "--no-ws", "--no-log"),
        *("--blocking-threads=4", "--workers-kill-timeout=2", "--respawn-failed-workers"),
    ]


def _worker_command(queue: str) -> list[str]:
    return [
        # In a container, three copies of this warning would bury the link for the first admin.
        *(sys.executable, "-P", "-Wignore:You're running the worker with superuser privileges"),
        *("-m", "celery", "--quiet", "--app=workers.app", "worker"),
        *(f"--queues={queue}", f"--hostname={queue}-{os.getpid()}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]

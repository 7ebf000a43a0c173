import os
import socket
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from annotator.management.base import SiteCommand
from annotator.management.processes import web_command, worker_command
from annotator.management.supervisor import Supervisor
from annotator.services import operations, site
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
        url, everywhere = settings.PUBLIC_URL, host in _EVERY_ADDRESS
        if not url:
            os.environ.setdefault("GLOSSATOR_ALLOWED_HOSTS", "*" if everywhere else name)
            url = f"http://{'localhost' if everywhere else name}:{port}"
        token = site.setup_token()
        connection.close()

        with Supervisor() as supervisor:
            web = supervisor.start("web server", web_command(address, port))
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
                for queue in operations.QUEUE_NAMES:
                    supervisor.start(f"{queue} worker", worker_command(queue))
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

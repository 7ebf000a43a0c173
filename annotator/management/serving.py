"""`glossator serve`. Only its children load Django, so that it starts sooner and stays small."""

import json
import os
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Sequence

from annotator.management.processes import web_command, worker_command
from annotator.management.supervisor import Supervisor
from mlcore.errors import UserError

_EVERY_ADDRESS = ("0.0.0.0", "::")
_NO_START = "The web server did not start. Its messages are above."


def run(arguments: Sequence[str]) -> None:
    options = _parser().parse_args(arguments)
    host, port = options.host, options.port
    address = _free_address(host, port)
    name, everywhere = f"[{host}]" if ":" in host else host, host in _EVERY_ADDRESS
    if not os.environ.get("GLOSSATOR_URL"):
        os.environ.setdefault("GLOSSATOR_ALLOWED_HOSTS", "*" if everywhere else name)

    with Supervisor() as supervisor:
        web = supervisor.start("web server", web_command(address, port), stdout=subprocess.PIPE)
        # See webapp.starting.
        site = json.loads(next(web.stdout or iter(()), b"{}"))
        if site.get("refused"):
            sys.exit(1)
        if not site:
            raise UserError(_NO_START)
        while not _listens(address, port):
            if web.poll() is not None:
                raise UserError(_NO_START)
            time.sleep(0.005)
        url = site["url"] or f"http://{'localhost' if everywhere else name}:{port}"
        greeting = f"Glossator is at {url}/ with its data in {site['folder']}"
        if path := site["setup"]:
            greeting += f"\nCreate the admin account with this one-time link:\n\n    {url}{path}\n"
        print(greeting, flush=True)
        for queue in () if options.no_workers else site["queues"]:
            supervisor.start(f"{queue} worker", worker_command(queue))
        supervisor.watch()


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "glossator serve",
        description="Migrate, then run the web server and the workers until Ctrl+C.",
    )
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--no-workers", action="store_true", help="when they run elsewhere")
    return parser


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

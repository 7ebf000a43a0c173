"""PostgreSQL for the benchmark: a server of its own if it is given none, and scratch databases."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from psycopg.sql import SQL, Identifier

from benchmarks.products.product import HOST
from mlcore.errors import UserError


@contextmanager
def own_server(folder: Path) -> Iterator[str]:
    """Gives its address. It has PostgreSQL's default settings, and its data stays in the folder."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def run(name: str, *arguments: str) -> None:
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
        if not (program := debian[-1] if debian else shutil.which(name)):
            raise UserError("Install PostgreSQL, or give --postgres the address of a server.")
        command = [str(program), "--pgdata=data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    if not folder.exists():
        folder.mkdir()
        if user:
            folder.parent.chmod(folder.parent.stat().st_mode | 0o011)
            shutil.chown(folder, user)
        run("initdb", "--username=glossator", "--auth=trust", "--encoding=UTF8", "--no-sync")
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    run("pg_ctl", "start", "--log=log", "--wait", f"--options=-h {HOST} -p {port} -k ''")
    try:
        yield f"postgres://glossator@{HOST}:{port}/postgres"
    finally:
        run("pg_ctl", "stop", "--mode=fast")


def address(server: str, name: str) -> str:
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def create(server: str, name: str, like: str = "template1") -> None:
    _execute(server, "CREATE DATABASE {} TEMPLATE {} STRATEGY FILE_COPY", name, like)


def drop(server: str, name: str) -> None:
    _execute(server, "DROP DATABASE IF EXISTS {} WITH (FORCE)", name)


def analyse(server: str, name: str) -> None:
    """As autovacuum would have, in a site that grew over months."""
    _execute(address(server, name), "VACUUM ANALYZE")


def _execute(server: str, statement: str, *names: str) -> None:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(SQL(statement).format(*map(Identifier, names)))

"""Real PostgreSQL and Redis servers, on loopback, for as long as the tests run."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from tests.site import free_port, wait_for


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return (
        str(debian[-1]) if debian else shutil.which(name) or pytest.skip(f"{name} is not installed")
    )


@pytest.fixture(scope="session")
def postgres_url():
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            initdb,
            "--pgdata=data",
            "--username=glossator",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
        )
        options = f"-h 127.0.0.1 -p {port} -k {folder}"
        run(pg_ctl, "start", "--pgdata=data", "--log=log", "--wait", f"--options={options}")
        yield f"postgres://glossator@127.0.0.1:{port}/postgres"
        run(pg_ctl, "stop", "--pgdata=data", "--mode=immediate")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(
        command, cwd=tmp_path_factory.mktemp("redis"), stdout=subprocess.DEVNULL
    ) as server:

        def answers():
            try:
                return redis.Redis("127.0.0.1", port).ping()
            except redis.ConnectionError:
                return False

        wait_for(answers)
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()

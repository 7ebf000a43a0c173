"""Real PostgreSQL and Redis servers and a mock of S3, on loopback, while the tests run."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest
import redis
import requests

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


@pytest.fixture
def new_database(postgres_url):
    def create(name=None):
        name = name or f"site_{uuid.uuid4().hex}"
        with psycopg.connect(postgres_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{postgres_url.rpartition('/')[0]}/{name}"

    return create


@pytest.fixture(scope="session")
def s3_url():
    from moto.server import ThreadedMotoServer  # Slow to import.

    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    yield f"http://127.0.0.1:{port}"
    server.stop()


@pytest.fixture
def bucket(s3_url):
    """The settings for a new bucket. With keys and an endpoint, boto3 asks no other address."""
    name = uuid.uuid4().hex
    with requests.Session() as session:
        session.trust_env = False
        session.put(f"{s3_url}/{name}").raise_for_status()
    return {
        "GLOSSATOR_FILES": f"s3://{name}/site",
        "AWS_ENDPOINT_URL": s3_url,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }

"""One site of each set-up, which the tests take turns to break. Each adds its own project."""

import tempfile
from contextlib import ExitStack

import pytest

from tests.services.faults.lab import Lab
from tests.services.faults.servers import Postgres, Redis


@pytest.fixture(scope="package")
def labs(tmp_path_factory, toy_model):
    made = {}
    with ExitStack() as stack:

        def running(server):
            stack.callback(server.start().stop)
            return server

        def lab_on(database):
            if database not in made:
                servers = []
                if database == "postgres":
                    # PostgreSQL's own account cannot enter pytest's folders.
                    folder = stack.enter_context(tempfile.TemporaryDirectory())
                    servers = [Postgres(folder), Redis(tmp_path_factory.mktemp("redis"))]
                made[database] = Lab(
                    tmp_path_factory.mktemp(database), toy_model, *map(running, servers)
                )
                stack.callback(made[database].stop)
            return made[database].mend()

        yield lab_on


@pytest.fixture(params=["sqlite", "postgres"])
def lab(request, labs):
    return labs(request.param)


@pytest.fixture
def sqlite_lab(labs):
    return labs("sqlite")


@pytest.fixture
def postgres_lab(labs):
    return labs("postgres")

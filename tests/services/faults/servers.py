"""A PostgreSQL and a Redis that a test may stop, freeze and start again."""

import errno
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

from tests.services.conftest import program
from tests.site import free_port, wait_for


class Server:
    process = None
    user = None

    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()

    def start(self):
        """Also thaws a frozen one, and waits for one that is recovering."""

        def is_up():
            if self.process is None or self.process.poll() is not None:
                with (self.folder / "log").open("a") as log:
                    self.process = subprocess.Popen(
                        self.command(),
                        cwd=self.folder,
                        user=self.user,
                        stdout=log,
                        stderr=log,
                        env=os.environ | {"LC_ALL": "C"},
                    )
            self.process.send_signal(signal.SIGCONT)
            return self.answers()

        wait_for(is_up)
        return self

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def stop(self):
        self.process.send_signal(self.abrupt_end)
        self.process.wait(60)


class Postgres(Server):
    # As `pg_ctl stop --mode=immediate`: the next start is a recovery from a crash.
    abrupt_end = signal.SIGQUIT
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self, folder):
        super().__init__(folder)
        self.launcher = []
        self.url = f"postgres://glossator@127.0.0.1:{self.port}/postgres"
        if self.user:
            shutil.chown(folder, self.user)
        options = [
            "--username=glossator",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
            "--no-locale",
        ]
        command = [program("initdb"), "--pgdata=data", *options]
        subprocess.run(command, user=self.user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        # The usual kind of shared memory is a file, and would fall under a limit on files.
        memory = "--dynamic-shared-memory-type=sysv"
        return [*self.launcher, program("postgres"), "-D", "data", *address, memory]

    @contextmanager
    def short_of_room(self):
        """Start again with a limit on the size of files, which its write-ahead log soon reaches."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            connection.execute("SELECT pg_switch_wal()")
            connection.execute("CHECKPOINT")
        self.stop()
        self.launcher = [program("prlimit"), "--fsize=500000", "--core=0"]
        try:
            self.start()
            yield
        finally:
            self.launcher = []
            self.stop()
        assert os.strerror(errno.EFBIG) in (self.folder / "log").read_text()
        self.start()

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def deadlocks(self):
        return (self.folder / "log").read_text().count("deadlock detected")


class Redis(Server):
    """It saves nothing, so its messages end with it."""

    abrupt_end = signal.SIGKILL

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return [program("redis-server"), *address, "--save", ""]

    def answers(self):
        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False

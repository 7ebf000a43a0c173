"""Keeping child processes alive, and stopping them together."""

import signal
import subprocess
import sys
import time
from collections.abc import Sequence

_GRACE_SECONDS = 8
_RESTART_SECONDS = 2


class Supervisor:
    def __init__(self) -> None:
        self.commands: dict[str, Sequence[str]] = {}
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: sys.exit(0))
        return self

    def start(
        self, name: str, command: Sequence[str], stdout: int = subprocess.DEVNULL
    ) -> "subprocess.Popen[bytes]":
        self.commands[name] = command
        # Logs go to standard error. Standard output has only Celery's chatter.
        self.children[name] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout)
        return self.children[name]

    def watch(self) -> None:
        while True:
            time.sleep(_RESTART_SECONDS)
            for name, child in list(self.children.items()):
                if child.poll() is not None:
                    print(
                        f"The {name} ended with code {child.returncode}. Restarting it.",
                        file=sys.stderr,
                    )
                    self.start(name, self.commands[name])

    def __exit__(self, *error: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self.children.values():
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

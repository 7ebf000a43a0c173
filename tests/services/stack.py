"""The compose file's services as plain processes, each with a data folder as if on its own host."""

import os
import secrets
import subprocess
import sys

import yaml

from tests.services.conftest import program
from tests.site import ROOT, free_port, wait_for

SECRETS = ("GLOSSATOR_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
REQUIRED = {name: secrets.token_hex(32) for name in SECRETS}
REQUIRED["GLOSSATOR_URL"] = "https://glossator.example.org"


def read_compose(variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "--profile", "gpu", "config"]
    return subprocess.run(command, env=variables, cwd=ROOT, capture_output=True, text=True)


def services_for(variables):
    done = read_compose(variables)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


class Stack:
    """Only ports, addresses and the programs' paths differ from what the containers run."""

    def __init__(self, site, postgres_port, **variables):
        self.site, self.processes = site, []
        self.ports = {"8000": site.port, "5432": postgres_port, "6379": free_port()}
        addresses = {
            "POSTGRES_ADDRESS": f"127.0.0.1:{postgres_port}",
            "REDIS_ADDRESS": f"127.0.0.1:{self.ports['6379']}",
        }
        self.services = services_for(REQUIRED | addresses | variables)

    def start(self, name):
        log = self.site.log if name == "web" else self.site.folder / f"{name}.log"
        command = self.services[name]["command"]
        command = [*command, "--bind", "127.0.0.1"] if name == "redis" else command
        with log.open("a") as out:
            options = self._options(name, f"host-{len(self.processes)}")
            self.processes.append(
                subprocess.Popen(self._local(command), stdout=out, stderr=out, **options)
            )

    def run(self, name, *command):
        options = self._options(name, "commands")
        return subprocess.run(self._local(command), capture_output=True, text=True, **options)

    def is_healthy(self, name):
        return self.run(name, *self.services[name]["healthcheck"]["test"][1:]).returncode == 0

    def wait_until_healthy(self, *names):
        for name in names:
            wait_for(lambda name=name: self.is_healthy(name))

    def stop(self):
        while self.processes:
            process = self.processes.pop()
            process.terminate()
            process.wait(30)

    def _options(self, name, host):
        own = {key: value for key, value in self.services[name]["environment"].items() if value}
        folder = {"GLOSSATOR_DATA_DIR": str(self.site.folder / host), "PYTHONPATH": str(ROOT)}
        inherited = {k: v for k, v in self.site.environment.items() if not k.startswith("AWS_")}
        quiet = {"no_proxy": "127.0.0.1", "AWS_EC2_METADATA_DISABLED": "true"}
        return {"env": inherited | quiet | own | folder, "cwd": self.site.folder}

    def _local(self, command):
        first, *rest = command
        known = {"glossator": self.site.command, "python": [sys.executable]}
        changes = {"0.0.0.0": "127.0.0.1"} | {old: str(new) for old, new in self.ports.items()}
        web = ("127.0.0.1:8000/", f"127.0.0.1:{self.site.port}/")
        rest = [changes.get(word, word).replace(*web) for word in rest]
        return [*(known.get(first) or [program(first)]), *rest]

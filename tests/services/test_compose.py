"""docker-compose.yml: what it promises, and its own commands run against real servers."""

import re
from urllib.parse import urlsplit

import pytest

from tests.services.http_user import HttpUser, do_the_main_job
from tests.services.stack import REQUIRED, Stack, read_compose, services_for
from tests.site import ADMIN, PASSWORD, ROOT, wait_for

WORKERS = ("suggest", "transfer", "train")


@pytest.fixture
def new_stack(new_site, postgres_url):
    made = []

    def make(**variables):
        made.append(Stack(new_site, urlsplit(postgres_url).port, **variables))
        return made[-1]

    yield make
    for stack in made:
        stack.stop()


@pytest.mark.parametrize("name", REQUIRED)
def test_no_secret_has_a_default(name):
    done = read_compose(REQUIRED | {name: ""})
    assert done.returncode != 0 and name in done.stderr


def test_only_the_web_port_is_published_and_nothing_runs_as_root():
    services = services_for(REQUIRED)
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(services["web"]["ports"])
    own_user = re.findall(r"(?m)^USER (.*)", (ROOT / "Dockerfile").read_text())[-1]
    for service in services.values():
        assert service.get("user", own_user if "build" in service else "root") not in ("root", "0")
        assert service["healthcheck"]["test"]
    gpu = services["train-gpu"]
    assert (gpu["profiles"], gpu["command"]) == (["gpu"], services["train"]["command"])
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_behind_a_proxy_the_settings_pass_the_deployment_check_and_insist_on_https(
    new_site, new_stack
):
    stack = new_stack()
    stack.services["web"]["environment"]["DATABASE_URL"] = ""
    checked = stack.run("web", "glossator", "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr
    stack.start("web")
    stack.wait_until_healthy("web")
    wait_for(lambda: "https://glossator.example.org/setup/" in new_site.log.read_text())

    def ask(host, scheme):
        headers = {"Host": host, "X-Forwarded-Proto": scheme}
        return HttpUser(new_site).get(
            f"{new_site.url}/login/", headers=headers, allow_redirects=False
        )

    plain, secure = (ask("glossator.example.org", scheme) for scheme in ("http", "https"))
    assert plain.headers["Location"] == "https://glossator.example.org/login/"
    assert secure.status_code == 200 and "Secure" in secure.headers["Set-Cookie"]
    assert "max-age" in secure.headers["Strict-Transport-Security"]
    assert ask("other.example.org", "https").status_code == 400


def test_the_main_job_runs_on_hosts_that_share_only_postgres_redis_and_s3(
    new_site, new_stack, new_database, bucket
):
    new_database("glossator")
    stack = new_stack(GLOSSATOR_URL=new_site.url, **bucket)
    assert "not ready" in stack.run("train", *stack.services["train"]["command"]).stderr
    stack.start("redis")
    stack.wait_until_healthy("postgres", "redis")
    stack.start("web")
    stack.wait_until_healthy("web")
    assert not stack.is_healthy("train")
    for name in (*WORKERS, "train"):
        stack.start(name)
    user = HttpUser(new_site)
    user.wait_until_shown("/healthz", '"ok", "workers": {"suggest": 1, "transfer": 1, "train": 2}')
    assert all(map(stack.is_healthy, WORKERS))

    do_the_main_job(new_site)

    user.page("/login/")
    user.submit("/login/", data={"username": ADMIN, "password": PASSWORD})
    texts = "text\n" + "".join(f"Zinc oxide needs etching for {n} hours.\n" for n in range(110))
    preview = user.submit("/projects/1/import/", files={"files": ("more.csv", texts)})
    path = preview.url.removeprefix(new_site.url)
    user.wait_until_shown(path, "110 documents")
    user.submit(path, data={"becomes": "suggestions"})
    user.wait_until_shown("/projects/1/import/", "See the documents")
    user.submit("/projects/1/models/preannotate/")
    user.wait_until_shown("/projects/1/models/", "has suggestions for 117 documents")
    user.wait_until_shown("/operations/", r"It read [1-9]\d* document")
    user.wait_until_shown("/operations/", r"CPU, \d+ cores| GB \(cuda")

    model = user.page("/projects/1/models/1/download/").content
    user.submit("/projects/1/models/load/", files={"upload": ("model.zip", model)})
    user.wait_until_shown("/projects/1/models/", "It is version 2 here")
    kept_apart = ("glossator.sqlite3", "spool", "files", "secret-key")
    assert not [path for name in kept_apart for path in new_site.folder.glob(f"*/{name}")]

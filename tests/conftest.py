import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.site import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "cuda: needs a GPU, and may be skipped even in CI")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every browser, server and corpus, so there a skip means that one is broken."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("cuda"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("GLOSSATOR_CORPORA")
    if not folder:
        pytest.skip("GLOSSATOR_CORPORA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A running site, with its admin, that tests share. Each should add its own project."""
    running = Site(tmp_path_factory.mktemp("site"))
    running.add_user()
    yield running.start()
    running.stop()


@pytest.fixture
def new_site(tmp_path):
    """A site on an empty data folder, not yet started."""
    fresh = Site(tmp_path / "site")
    yield fresh
    fresh.stop()


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    from tests.toy_model import train_into  # It needs Django, which is not set up yet.

    return train_into(tmp_path_factory.mktemp("toy-model"))

"""The package works outside the checkout, with no Node."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.services.http_user import do_the_main_job
from tests.site import ROOT, Site


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a new repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "Test",
        cwd=folder,
    )
    return folder


def test_a_wheel_and_a_git_url_install_the_same_app_and_it_does_the_main_job(repository, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        f"git+{repository.as_uri()}",
    )
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if ".dist-info/" not in name:
                assert (packages / name).read_bytes() == archive.read(name)
    # Lends the dependencies. Python reads no .pth file there, so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    installed = Site(tmp_path / "site", command=[tmp_path / "venv/bin/glossator"], PATH=os.devnull)
    installed.environment.pop("PYTHONPATH", None)
    try:
        do_the_main_job(installed.start())
    finally:
        installed.stop()

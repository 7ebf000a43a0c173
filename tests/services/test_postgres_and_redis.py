import os
import subprocess
import sys

from tests.site import ROOT


def test_the_database_tests_pass_on_postgres(postgres_url):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/annotator"],
        env=os.environ | {"GLOSSATOR_TEST_DATABASE_URL": postgres_url},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout

import os
import subprocess
import sys

from tests.services.http_user import do_the_main_job
from tests.site import ROOT


def test_the_main_job_runs_on_postgres_and_redis(new_site, postgres_url, redis_url):
    new_site.environment |= {"DATABASE_URL": postgres_url, "CELERY_BROKER_URL": redis_url}
    do_the_main_job(new_site.start())
    assert not (new_site.folder / "data/glossator.sqlite3").exists()
    assert not (new_site.folder / "data/spool").exists()


def test_the_database_tests_pass_on_postgres(postgres_url):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/annotator"],
        env=os.environ | {"GLOSSATOR_TEST_DATABASE_URL": postgres_url},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout

"""Reading the database as of one moment, and refusing one from a later version."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.services import site, snapshots
from mlcore.errors import UserError


def test_a_write_meanwhile_goes_through_and_is_not_seen(transactional_db):
    def write():
        User.objects.create_user("later")
        connection.close()

    with ThreadPoolExecutor() as pool, snapshots.one_moment():
        assert User.objects.count() == 0
        pool.submit(write).result(timeout=20)
        assert User.objects.count() == 0
    assert User.objects.count() == 1


def test_a_database_from_a_later_version_is_refused(db):
    MigrationRecorder(connection).record_applied("annotator", "9999_later")
    with pytest.raises(UserError, match="newer Glossator"):
        site.migrate()

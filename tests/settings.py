"""The product's settings on a scratch data folder, whatever the developer's own settings are."""

import atexit
import os
import shutil
import tempfile

_folder = os.environ["GLOSSATOR_DATA_DIR"] = tempfile.mkdtemp(prefix="glossator-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("GLOSSATOR_TEST_DATABASE_URL", "")
os.environ |= {"GLOSSATOR_FILES": "", "GLOSSATOR_URL": ""}
os.environ.pop("CELERY_BROKER_URL", None)

from webapp.settings import *  # noqa: E402, F403

STATIC_ROOT.mkdir(parents=True)  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A file, as in use: a database in memory has other locks.
if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # noqa: F405

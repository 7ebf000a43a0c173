"""Settings, all taken from the environment. docs/setup.md lists the variables."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
from platformdirs import user_data_path

from mlcore.errors import UserError
from webapp import api_settings
from webapp.assets import fingerprint, source_folder
from webapp.locations import file_storage, public_address
from webapp.secret import stored_secret

DATA_DIR = Path(os.environ.get("GLOSSATOR_DATA_DIR") or user_data_path("glossator"))
DATA_DIR = DATA_DIR.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
# Old things here are deleted, so its name must not be that of a folder which the user already has.
SCRATCH_DIR = DATA_DIR / "glossator-scratch"
SCRATCH_DIR.mkdir(mode=0o700, exist_ok=True)

DEVICE = os.environ.get("GLOSSATOR_DEVICE") or "auto"
SPACY_MODEL = os.environ.get("GLOSSATOR_SPACY_MODEL")
ENCODER = os.environ.get("GLOSSATOR_ENCODER", "")
try:
    CACHE_MEGABYTES = int(os.environ.get("GLOSSATOR_CACHE_MB") or 2000)
except ValueError as error:
    raise UserError("GLOSSATOR_CACHE_MB must be a whole number, such as 2000.") from error
WORDNET = os.environ.get("GLOSSATOR_WORDNET")
WORD_VECTORS = os.environ.get("GLOSSATOR_WORD_VECTORS")
# The hub's client would otherwise describe this host in each request, and make one more for that.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

DEBUG = os.environ.get("GLOSSATOR_DEBUG") == "1"
_key = os.environ.get("GLOSSATOR_SECRET_KEY", "")
SECRET_KEY_FILE = None if _key else DATA_DIR / "secret-key"
SECRET_KEY = stored_secret(SECRET_KEY_FILE) if SECRET_KEY_FILE else _key
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("GLOSSATOR_ALLOWED_HOSTS", "").replace(",", " ").split()
PUBLIC_URL, _host = public_address(os.environ.get("GLOSSATOR_URL", ""))
if PUBLIC_URL:
    ALLOWED_HOSTS.append(_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
# The web server speaks plain HTTP, so HTTPS means that a proxy stands before it.
BEHIND_PROXY = PUBLIC_URL.startswith("https:")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "annotator",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    *api_settings.APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.content_policy.add_header",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.uploads.refuse_oversized",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "webapp.urls"
WSGI_APPLICATION = "webapp.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [source_folder("templates")],
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ]
        },
    }
]
USE_I18N = False
TIME_ZONE = "UTC"

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "glossator.sqlite3",
}
if _url := os.environ.get("DATABASE_URL"):
    if not _url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise UserError("DATABASE_URL must look like postgres://user:password@host/name.")
    try:
        _database = dict(dj_database_url.parse(_url))
    except ValueError as error:
        raise UserError(f"DATABASE_URL cannot be read. {error}") from error
elif not _database["NAME"].exists():
    # It holds logins, and a data folder that the user made may be open to other accounts.
    _database["NAME"].touch(0o600)
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "webapp.sqlite3"
    # Without IMMEDIATE, a transaction that reads and then writes fails instead of waiting.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SESSION_ENGINE = "annotator.services.sessions"
AUTHENTICATION_BACKENDS = ["annotator.services.sessions.Backend"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 24 * 3600
# Cookies are shared between ports, so another Django app on this host must not log users out.
SESSION_COOKIE_NAME = "glossator_session"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS

MAX_UPLOAD_BYTES = 500 * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 20_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
FILE_UPLOAD_HANDLERS = ["webapp.uploads.SpooledUploadHandler"]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
STORAGES = {
    "default": file_storage(os.environ.get("GLOSSATOR_FILES") or str(DATA_DIR / "files")),
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedStaticFilesStorage"},
}

# The whole tree sits under one content hash, so that browsers may cache it for good.
STATICFILES_DIRS = [source_folder("static")]
_version = "debug" if DEBUG else fingerprint(source_folder("static"))
STATIC_URL = f"/static/{_version}/"
STATIC_ROOT = DATA_DIR / "static" / _version
if not DEBUG:
    WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/"

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "filesystem://localhost"
if "://" not in CELERY_BROKER_URL:
    # Celery would take it for RabbitMQ's host, and wait for that for ever.
    raise UserError("CELERY_BROKER_URL must look like redis://host:6379/0.")
if CELERY_BROKER_URL.startswith("filesystem:"):
    CELERY_BROKER_TRANSPORT = "webapp.spool:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.05}
else:
    # A frozen Redis must not hold up a request: the sweeper sends what could not be sent.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_timeout": 2,
        "socket_connect_timeout": 2,
        "max_retries": 0,
    }
    CELERY_WORKER_DISABLE_PREFETCH = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# CUDA cannot start in a forked process.
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_CONCURRENCY = 1
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}},
}

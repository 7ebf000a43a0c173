"""Reading the settings that say where the site and its files are."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from mlcore.errors import UserError


def public_address(url: str) -> tuple[str, str]:
    """The origin and the host name that people open, or two empty strings."""
    if not url:
        return "", ""
    origin = url.lower().removesuffix("/")
    scheme, _, rest = origin.partition("://")
    host, _ = split_domain_port(rest)
    if scheme not in ("http", "https") or not host:
        raise UserError("GLOSSATOR_URL must look like https://glossator.example.org, with no path.")
    return origin, host


def file_storage(place: str) -> dict[str, Any]:
    """An entry of Django's STORAGES, for a folder or for s3://bucket/prefix."""
    if "://" not in place:
        return {
            "BACKEND": "django.core.files.storage.FileSystemStorage",
            "OPTIONS": {"location": Path(place).expanduser().resolve()},
        }
    url = urlsplit(place)
    if url.scheme != "s3" or not url.netloc:
        raise UserError("GLOSSATOR_FILES must be a folder, or look like s3://bucket/prefix.")
    key, secret = (os.environ.get(f"AWS_{name}") for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"))
    if not (key and secret):
        # Without them, boto3 would go and ask the network for some.
        raise UserError("An S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    from botocore.config import Config  # Slow to import, and seldom needed.

    return {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": url.netloc,
            "location": url.path.strip("/"),
            "access_key": key,
            "secret_key": secret,
            "max_memory_size": 8 * 2**20,
            "client_config": Config(
                connect_timeout=3, read_timeout=20, retries={"mode": "standard"}
            ),
        },
    }

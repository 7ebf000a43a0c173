"""The caller, their tokens, and what this site offers."""

from datetime import datetime
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Id
from annotator.services import tokens
from mlcore.formats import FORMATS
from mlcore.recipes.presets import PRESETS
from mlcore.schema_templates import TEMPLATES


class Caller(msgspec.Struct):
    id: int
    username: str
    site_admin: bool


class TokenSummary(msgspec.Struct):
    id: int
    name: str
    created_at: datetime
    used_at: datetime | None


class Choices(msgspec.Struct):
    """Each name, with what it stands for."""

    templates: dict[str, str]
    presets: dict[str, str]
    export_formats: dict[str, str]


@endpoint(None)
def me(user: User) -> Caller:
    """Who you are."""
    return Caller(user.pk, user.username, user.is_superuser)


@endpoint(None)
def own_tokens(request: HttpRequest, user: User, query: Paging) -> Page[TokenSummary]:
    """Your tokens.

    Only the page at /tokens/ makes one, so that a token cannot make another.
    """
    rows = tokens.owned_by(user).values_list("pk", "name", "created_at", "used_at")
    return page_of(request, query, rows, each(lambda row: TokenSummary(*row)))


@endpoint(None)
def revoke(user: User, token_id: Id) -> None:
    """Revoke one of your tokens."""
    tokens.revoke(user, token_id)


@endpoint(None)
def choices() -> Choices:
    """The schema templates, training presets and export formats."""
    return Choices(
        {name: template.description for name, template in TEMPLATES.items()},
        {name: recipe.description for name, recipe in PRESETS.items()},
        {name: description for name, (_, description) in FORMATS.items()},
    )


@endpoint(None)
def openapi() -> dict[str, Any]:
    """This API's OpenAPI schema."""
    from annotator.api.openapi import document  # Most processes never need drf-spectacular.

    return document()

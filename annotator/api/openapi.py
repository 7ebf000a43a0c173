"""The OpenAPI schema. drf-spectacular walks the routes, and msgspec describes the shapes."""

import inspect
import json
from collections.abc import Iterator
from functools import cache
from types import NoneType
from typing import Any, cast

import msgspec
from django.conf import settings
from django.http import FileResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import EndpointEnumerator, SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from annotator.api.endpoints import Endpoint, EndpointView
from annotator.api.faults import Error
from annotator.api.protocol import Id

Json = dict[str, Any]
_JSON = "application/json"


class EndpointSchema(AutoSchema):
    @property
    def _endpoint(self) -> Endpoint:
        return cast(EndpointView, self.view).endpoints[self.method.lower()]

    @property
    def _topic(self) -> str:
        return self._endpoint.run.__module__.rpartition(".")[2]

    def get_operation_id(self) -> str:
        return f"{self._topic}_{self._endpoint.run.__name__}"

    def get_tags(self) -> list[str]:
        return [self._topic.replace("_", " ").capitalize()]

    def get_summary(self) -> str:
        return (inspect.getdoc(self._endpoint.run) or "").partition("\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        needs = self._endpoint.needs
        rest = (inspect.getdoc(self._endpoint.run) or "").partition("\n")[2]
        return "\n\n".join(filter(None, [rest.strip(), needs and f"Least role: **{needs}**."]))

    def get_override_parameters(self) -> list[Any]:
        hints = self._endpoint.hints
        names = (part[1:-1] for part in self.path.split("/") if part.startswith("{"))
        found = [OpenApiParameter(n, _inline(hints.get(n, Id)), "path") for n in names]
        if "query" in hints:
            query = _inline(hints["query"])
            found += [
                OpenApiParameter(name, _without_null(field), required=name in query["required"])
                for name, field in query["properties"].items()
            ]
        return found

    def get_request_serializer(self) -> Any:
        if form := self._endpoint.form:
            return {"multipart/form-data": _inline(form)}
        body = self._endpoint.hints.get("body")
        return body and {_JSON: _described()[0][body]}

    def get_response_serializers(self) -> Any:
        one, shapes = self._endpoint, _described()[0]
        answer = one.answer or one.hints["return"]
        found: dict[object, object] = {}
        if answer is NoneType:
            found[204] = OpenApiResponse(description="Done.")
        elif answer is FileResponse:
            found[200, "*/*"] = OpenApiResponse(OpenApiTypes.BINARY, "The file.")
        else:
            done = "Queued for a worker." if one.status == 202 else "Done."
            found[one.status] = OpenApiResponse(shapes[answer], done)
        if one.conflict:
            found[409] = OpenApiResponse(shapes[one.conflict], "It clashes with what is there.")
        return found | {"default": OpenApiResponse(shapes[Error], "Refused, or failed.")}


class _Token(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "annotator.api.logins.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        return {"type": "http", "scheme": "bearer", "description": "Make one at /tokens/."}


class _Cookie(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "annotator.api.logins.CookieAuthentication"
    name = "login"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}


@cache
def document() -> Json:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


def with_components(result: Json, **context: object) -> Json:
    result["components"]["schemas"] = dict(sorted(_described()[1].items()))
    # JSON Schema's patterns are JavaScript's, where the very end of a text is $.
    return dict(json.loads(json.dumps(result).replace(r'\\Z"', '$"')))


@cache
def _described() -> tuple[dict[object, Json], Json]:
    """Each shape's schema, and the components. Made at once, so that no two share a name."""
    shapes = list(dict.fromkeys([Error, *_shapes()]))
    schemas, components = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}"
    )
    for component in components.values():
        # msgspec gives an enumeration no type, and all of ours are of strings.
        component.setdefault("type", "string")
    return dict(zip(shapes, schemas, strict=True)), components


def _shapes() -> Iterator[object]:
    for *_, method, view in EndpointEnumerator().get_api_endpoints():  # type: ignore[no-untyped-call]
        one = view.cls.endpoints[method.lower()]
        for shape in (one.hints.get("body"), one.answer or one.hints["return"], one.conflict):
            if shape not in (None, NoneType, FileResponse):
                yield shape


def _inline(shape: object) -> Json:
    """For a parameter or a form, whose fields a browser of the docs shows one by one."""
    (schema,), parts = msgspec.json.schema_components([shape], ref_template="{name}")

    def whole(part: Any) -> Any:
        if isinstance(part, dict):
            own = {key: whole(value) for key, value in part.items() if key != "$ref"}
            return whole(parts[part["$ref"]]) | own if "$ref" in part else own
        return list(map(whole, part)) if isinstance(part, list) else part

    return dict(whole(schema))


def _without_null(field: Json) -> Json:
    """In a query, a parameter with no value is left out."""
    if "anyOf" not in field:
        return field
    return dict(next(one for one in field["anyOf"] if one.get("type") != "null"))

"""Making a plain function an endpoint. Its annotations check the request and give the schema.

It gets what it names of `request`, `user`, `member`, `document`, `body`, `query` and the path's
parts. The first line of its docstring is its summary.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast, get_type_hints

import msgspec
from django.contrib.auth.models import User
from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.protocol import Id, body_of, fields_of
from annotator.models import Role
from annotator.services import access


@dataclass(frozen=True)
class Endpoint:
    run: Callable[..., object]
    needs: Role | None
    status: int
    answer: object
    conflict: object
    form: object

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.run, include_extras=True)

    def respond(self, request: Request, **parts: object) -> HttpResponseBase:
        plain, user = request._request, cast(User, request.user)
        try:
            known = {n: msgspec.convert(part, self.hints.get(n, Id)) for n, part in parts.items()}
        except ValueError as error:
            raise Http404 from error
        known |= {"request": plain, "user": user}
        if self.needs and "document_id" in known:
            found = access.document_for(user, known["document_id"], self.needs)
            known["member"], known["document"] = found
        elif self.needs:
            known["member"] = access.member_of(user, known["project_id"], self.needs)
        if "query" in self.hints:
            known["query"] = fields_of(plain.GET, self.hints["query"])
        if "body" in self.hints:
            known["body"] = body_of(plain, self.hints["body"])
        answer = self.run(**{name: known[name] for name in self.hints if name != "return"})
        if isinstance(answer, HttpResponseBase):
            return answer
        return Response(answer, 204 if answer is None else self.status)


def endpoint(
    needs: Role | None,
    status: int = 200,
    *,
    answer: object = None,
    conflict: object = None,
    form: object = None,
) -> Callable[[Callable[..., object]], Endpoint]:
    """`needs` is the least role in the path's project or document, and None is any login.

    The rest are shapes that the annotations do not show: of the `answer`, of a 409, and of a
    multipart `form`.
    """
    return lambda run: Endpoint(run, needs, status, answer, conflict, form)


class EndpointView(APIView):
    endpoints: dict[str, Endpoint]


def route(address: str, **endpoints: Endpoint) -> URLPattern:
    """The endpoints at one address, by their methods in lower case."""
    members = {method: staticmethod(one.respond) for method, one in endpoints.items()}
    settings = {"endpoints": endpoints, "http_method_names": list(endpoints)}
    view = cast(type[EndpointView], type("View", (EndpointView,), {**members, **settings}))
    return path(address, view.as_view())

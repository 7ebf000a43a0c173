"""The Content-Security-Policy. It is the same for every answer, so it is written out once."""

from django.http import HttpRequest, HttpResponse

from webapp.uploads import Handler

_POLICY = (
    "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; script-src 'self'; "
    "style-src 'self'; connect-src 'self'; form-action 'self'; img-src 'self' data:"
)


def add_header(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = _POLICY
        return response

    return middleware

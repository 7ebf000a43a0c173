"""The API's part of the settings."""

APPS: list[str] = []

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.logins.TokenAuthentication",
        "annotator.api.logins.CookieAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["annotator.api.protocol.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator.api.protocol.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "annotator.api.openapi.EndpointSchema",
    "EXCEPTION_HANDLER": "annotator.api.protocol.error_response",
}

SPECTACULAR_SETTINGS: dict[str, object] = {
    "TITLE": "Glossator API",
    "DESCRIPTION": "Send a personal token as `Authorization: Bearer TOKEN`. On this page your "
    "login serves too, and **Try it out** works on your real projects. "
    "Offsets are Unicode code points, end exclusive.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": ["annotator.api.openapi.with_components"],
}

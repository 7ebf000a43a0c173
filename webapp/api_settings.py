"""The API's part of the settings."""

APPS: list[str] = []

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotator.api.protocol.CookieAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.api.protocol.JsonRenderer"],
    "EXCEPTION_HANDLER": "annotator.api.protocol.error_response",
}

SPECTACULAR_SETTINGS: dict[str, object] = {}

"""Signing in, and the API."""

LOGIN_URL = "/admin/login/"
AFTER_AUTHENTICATION: list[str] = []

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["memory.api.parsers.BoundedJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "memory.api.errors.respond",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Sidegraph",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAdminUser"],
    # Choices stay inline, as they are in the MCP tools' schemas.
    "POSTPROCESSING_HOOKS": [],
    "AUTHENTICATION_WHITELIST": ["rest_framework.authentication.SessionAuthentication"],
}

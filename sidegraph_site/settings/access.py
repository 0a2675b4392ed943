"""Signing in, and the API."""

import ipaddress
import os
import re

from memory.errors import SidegraphError

_PERIODS = {"s": 1, "m": 60, "h": 60 * 60, "d": 24 * 60 * 60}
_RATE = re.compile(r"([1-9]\d{0,8})/([1-9]\d{0,3})?(s|sec|second|m|min|minute|h|hour|d|day)s?")


def _given(name: str, default: str = "") -> str:
    return os.environ.get(f"SIDEGRAPH_{name}", "").strip() or default


def _rate(name: str, default: str) -> tuple[int, int] | None:
    """So many in so many seconds."""
    text = _given(name, default).lower()
    if text in ("off", "0"):
        return None
    if not (found := _RATE.fullmatch(text)):
        raise SidegraphError(f"SIDEGRAPH_{name} is not a rate.", fix=f"Write it as {default}, or as off.")
    return int(found[1]), int(found[2] or 1) * _PERIODS[found[3][0]]


def _networks(name: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(each, strict=False) for each in _given(name).replace(",", " ").split()]
    except ValueError as error:
        raise SidegraphError(
            f"In SIDEGRAPH_{name}, {error}.", fix="List addresses or networks, as 10.0.0.5,172.16.0.0/12."
        ) from None


def _proxy_header(name: str) -> str:
    header = _given(name)
    # gunicorn drops a header with an underscore, as it could pass for the one with a hyphen.
    if header and not re.fullmatch(r"[A-Za-z0-9-]+", header):
        raise SidegraphError(f"SIDEGRAPH_{name} is not a header's name.", fix="Write it as X-Forwarded-User.")
    if header and not SIDEGRAPH_TRUSTED_PROXIES:
        raise SidegraphError(
            f"SIDEGRAPH_{name} is set, and SIDEGRAPH_TRUSTED_PROXIES is not.",
            fix="Set that to the proxy's address: anyone can send a header.",
        )
    return header


def _days(name: str, default: int) -> int:
    if not re.fullmatch(r"[1-9]\d{0,3}", days := _given(name, str(default))):
        raise SidegraphError(f"SIDEGRAPH_{name} is not a number of days.", fix="Use 1 to 9999.")
    return int(days)


LOGIN_URL = "/admin/login/"
LOGIN_REDIRECT_URL = "/"
AFTER_AUTHENTICATION = ["memory.views.origin.KnownOrigin", "memory.views.proxy.ProxySignIn"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in {
        "UserAttributeSimilarity": {},
        "MinimumLength": {"min_length": 10},
        "CommonPassword": {},
        "NumericPassword": {},
    }.items()
]

SIDEGRAPH_TRUSTED_PROXIES = _networks("TRUSTED_PROXIES")
SIDEGRAPH_PROXY_USER_HEADER = _proxy_header("PROXY_USER_HEADER")
SIDEGRAPH_PROXY_EMAIL_HEADER = _proxy_header("PROXY_EMAIL_HEADER")
SIDEGRAPH_PROXY_GROUPS_HEADER = _proxy_header("PROXY_GROUPS_HEADER")
SIDEGRAPH_TOKEN_DAYS = _days("TOKEN_DAYS", 365)

SIDEGRAPH_RATES = {
    "api": _rate("API_RATE", "1200/m"),
    "bad-token": _rate("BAD_TOKEN_RATE", "20/m"),
    "sign-in": _rate("SIGN_IN_RATE", "5/15m"),
    "sign-in-address": _rate("SIGN_IN_ADDRESS_RATE", "50/15m"),
    "sign-in-account": _rate("SIGN_IN_ACCOUNT_RATE", "20/15m"),
}
SIDEGRAPH_RATES_URL = _given("BROKER_URL") if _given("BROKER_URL").startswith(("redis:", "rediss:")) else ""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["memory.api.renderers.DiscreetJSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["memory.api.parsers.BoundedJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "memory.api.errors.respond",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Sidegraph",
    "VERSION": "1",
    # Choices stay inline, as they are in the MCP tools' schemas.
    "POSTPROCESSING_HOOKS": [],
    "AUTHENTICATION_WHITELIST": [],
    "SECURITY": [{"token": []}, {"cookieAuth": []}],
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "token": {"type": "http", "scheme": "bearer"},
            "cookieAuth": {"type": "apiKey", "in": "cookie", "name": "sidegraph_session"},
        }
    },
}

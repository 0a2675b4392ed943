"""What makes a team site: its address, its key, and its mail. A laptop needs none of these."""

import os
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from memory.errors import SidegraphError

LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
_NEEDED = {
    "SIDEGRAPH_SECRET_KEY": "50 or more random characters",
    "SIDEGRAPH_DATABASE_URL": "postgresql://USER:PASSWORD@HOST/NAME",
    "SIDEGRAPH_BROKER_URL": "redis://HOST/0",
}
_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
_YEAR = 365 * 24 * 60 * 60


def address() -> str:
    """With no closing slash. It is empty on a laptop."""
    if not (text := os.environ.get("SIDEGRAPH_SITE_URL", "").strip()):
        return ""
    url = _url("SIDEGRAPH_SITE_URL", text, ("https", "http"), "https://memory.example.com")
    if url.path.strip("/") or url.query or url.fragment or "@" in url.netloc:
        raise SidegraphError(
            "SIDEGRAPH_SITE_URL has more than a scheme, a host and a port.",
            fix="Give the site a host name of its own, as in https://memory.example.com.",
        )
    if missing := [f"{name} ({form})" for name, form in _NEEDED.items() if not os.environ.get(name)]:
        raise SidegraphError(
            f"A team site needs {', '.join(missing)}.", fix="Set these, or run `sidegraph team` to try one."
        )
    # Browsers leave the usual port out of the Origin header, which is compared with this.
    return f"{url.scheme}://{url.netloc.lower().removesuffix(':443' if url.scheme == 'https' else ':80')}"


def secret_key() -> str:
    """Empty if none is set."""
    key = os.environ.get("SIDEGRAPH_SECRET_KEY", "")
    if key and (len(key) < 50 or len(set(key)) < 5):
        raise SidegraphError(
            "SIDEGRAPH_SECRET_KEY is too easy to guess.",
            fix="Use 50 or more random characters, as from `openssl rand -hex 32`.",
        )
    return key


def listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def allowed_hosts(site_url: str) -> list[str]:
    """Loopback stays, for a health check from inside a container."""
    if not site_url:
        return LOOPBACK
    host = urlsplit(site_url).hostname or ""
    return [f"[{host}]" if ":" in host else host, *listed("SIDEGRAPH_ALLOWED_HOSTS"), *LOOPBACK]


def https(site_url: str) -> dict[str, Any]:
    """The settings for a site behind a proxy that ends TLS."""
    if not site_url.startswith("https:"):
        return {}
    return {
        "CSRF_COOKIE_SECURE": True,
        "SESSION_COOKIE_SECURE": True,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": urlsplit(site_url).netloc,
        # Probes and scrapers come from inside, past the proxy.
        "SECURE_REDIRECT_EXEMPT": [r"^healthz$", r"^metrics$"],
        "SECURE_HSTS_SECONDS": _YEAR,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }


def mail(site_url: str) -> dict[str, Any]:
    """With no server set, EMAIL_HOST is empty, and nothing is sent."""
    if not (text := os.environ.get("SIDEGRAPH_EMAIL_URL", "").strip()):
        return {"EMAIL_HOST": ""}
    url = _url("SIDEGRAPH_EMAIL_URL", text, tuple(_MAIL_PORTS), "smtp+tls://USER:PASSWORD@mail.example.com")
    sender = f"sidegraph@{urlsplit(site_url).hostname or 'localhost'}"
    return {
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": url.port or _MAIL_PORTS[url.scheme],
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+tls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 20,
        "DEFAULT_FROM_EMAIL": os.environ.get("SIDEGRAPH_EMAIL_FROM") or sender,
    }


def digest_webhook() -> str:
    if text := os.environ.get("SIDEGRAPH_DIGEST_WEBHOOK", "").strip():
        _url("SIDEGRAPH_DIGEST_WEBHOOK", text, ("https", "http"), "https://chat.example.com/hooks/SECRET")
    return text


def digest_queue_days() -> int:
    """A queue is old when a proposal has waited this long."""
    text = os.environ.get("SIDEGRAPH_DIGEST_QUEUE_DAYS", "").strip() or "3"
    if not (text.isdecimal() and len(text) <= 4):
        raise SidegraphError("SIDEGRAPH_DIGEST_QUEUE_DAYS is not a number of days.", fix="Give 0 to 9999.")
    return int(text)


def _url(name: str, text: str, schemes: tuple[str, ...], example: str) -> SplitResult:
    try:
        url = urlsplit(text)
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    # The value is not quoted, because it can hold a password.
    raise SidegraphError(f"{name} is not a valid address.", fix=f"Write it as {example}.")

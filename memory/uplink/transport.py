"""One HTTP exchange with a team site. The token goes to that address alone, and into no message."""

import ipaddress
import json
import re
import ssl
import time
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from memory import limits
from memory.store import encoding
from memory.store.encoding import Json
from memory.store.secrets import BLANK
from memory.uplink.failures import Refusal, SiteFailure, Unreachable, too_slow

MOST_ANSWER_BYTES = 16 * 1024 * 1024
_TOKEN = re.compile("[!-~]{8,}")
_CHECK_ADDRESS = "Set SIDEGRAPH_URL to the site's own address, such as https://sidegraph.example.com."


def post(url: str, token: str, path: str, data: Json, seconds: float) -> Any:
    """Raises SiteFailure."""
    deadline = time.monotonic() + seconds
    is_loopback = _check_address(url)
    request = Request(f"{url.rstrip('/')}/api/v1/{path}", _body(data), _headers(token))
    try:
        with opener_for(is_loopback).open(request, timeout=seconds) as response:
            status, content = response.status, _read(response, deadline)
    except (OSError, HTTPException, ValueError) as error:
        raise _unreachable(getattr(error, "reason", error), error, seconds) from None
    # A proxy's error page can quote the request's headers.
    return _answer(status, content.decode(errors="replace").replace(token, BLANK))


def _check_address(url: str) -> bool:
    """Whether it is on this machine. The address is not quoted back, since it may hold a password."""
    if not url:
        raise SiteFailure("SIDEGRAPH_URL is not set.", fix=_CHECK_ADDRESS)
    try:
        parts = urlsplit(url)
        is_plain = bool(parts.hostname) and parts.port != 0 and not re.search(r"[?#@\s]", url)
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https"):
        raise SiteFailure("SIDEGRAPH_URL is not a plain web address.", fix=_CHECK_ADDRESS)
    is_loopback = is_loopback_host(parts.hostname or "")
    if parts.scheme == "http" and not is_loopback:
        raise SiteFailure(
            "The token is not sent over plain http to another machine.", fix="Use https in SIDEGRAPH_URL."
        )
    return is_loopback


def is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _headers(token: str) -> dict[str, str]:
    if not _TOKEN.fullmatch(token):
        cause = "does not look like a token" if token else "is not set"
        raise SiteFailure(f"SIDEGRAPH_TOKEN {cause}.", fix="Set it to a token from the team site.")
    return {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Accept": "application/json",
        "User-Agent": "sidegraph-site",
    }


def _body(data: Json) -> bytes:
    body = json.dumps(data, ensure_ascii=False).encode("utf-8", "backslashreplace")
    if len(body) > limits.REQUEST_BYTES:
        cause = f"The request is over the limit of {limits.REQUEST_BYTES // 2**20} MB."
        raise Refusal("too-large", cause, fix="Split it.")
    return body


def opener_for(is_loopback: bool) -> OpenerDirector:
    """It has no handler for redirects. Plain http never goes through a proxy, which would read the token."""
    opener = OpenerDirector()
    for handler in (HTTPHandler(), HTTPSHandler(), *([] if is_loopback else [ProxyHandler()])):
        opener.add_handler(handler)
    return opener


def _read(response: HTTPResponse, deadline: float) -> bytes:
    content = bytearray()
    while piece := response.read1(64 * 1024):
        content += piece
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(content) > MOST_ANSWER_BYTES:
            raise SiteFailure(f"The team site's answer is over {MOST_ANSWER_BYTES // 2**20} MB.")
    if response.length:
        raise IncompleteRead(b"")
    return bytes(content)


def _unreachable(reason: object, error: Exception, seconds: float) -> Unreachable:
    if isinstance(reason, TimeoutError):
        return too_slow(seconds)
    if isinstance(reason, ssl.SSLCertVerificationError):
        return Unreachable(
            f"The team site's certificate is not trusted: {reason.verify_message.rstrip('.')}.",
            fix="SSL_CERT_FILE can name your own authority's.",
        )
    # Only the system's own words: other messages can quote what was sent or received.
    cause = getattr(reason, "strerror", None) or type(error).__name__
    return Unreachable(f"The team site could not be reached: {cause}.")


def _answer(status: int, text: str) -> Any:
    if 300 <= status < 400:
        raise SiteFailure(
            "The team site answered with a redirect, which is not followed.", fix=_CHECK_ADDRESS
        )
    try:
        answer = encoding.parse(text)
    except encoding.Damaged:
        answer = None
    error = answer.get("error") if isinstance(answer, dict) and status != 200 else None
    if isinstance(error, dict) and isinstance(code := error.get("code"), str):
        message = str(error.get("message"))[:2000]
        if status == 401:
            raise Refusal(code, f"The team site refused SIDEGRAPH_TOKEN: {message}")
        raise Refusal(code, message)
    if status >= 500:
        raise Unreachable(f"The team site is down: it answered with status {status}.")
    if status >= 400 or answer is None:
        raise SiteFailure(
            f"What answered, with status {status}, is not a team site's API.", fix=_CHECK_ADDRESS
        )
    return answer

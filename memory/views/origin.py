"""The address that a request came from. Only a trusted proxy is believed about it."""

import ipaddress
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from memory.actions import audit

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def is_from_trusted_proxy(request: HttpRequest) -> bool:
    return _is_trusted(_parsed(request.META.get("REMOTE_ADDR", "")))


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its caller to X-Forwarded-For; what is left of the last one's is a claim."""
    address = _parsed(request.META.get("REMOTE_ADDR", ""))
    for hop in reversed(request.headers.get("X-Forwarded-For", "").split(",")):
        if not _is_trusted(address) or not (caller := _parsed(hop)):
            break
        address = caller
    return str(address or "")


def _parsed(text: str) -> Address | None:
    text = text.strip()
    # Some proxies add the port.
    host = text[1:].partition("]")[0] if text.startswith("[") else text
    try:
        address = ipaddress.ip_address(
            (host.partition(":")[0] if host.count(":") == 1 else host).split("%")[0]
        )
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_trusted(address: Address | None) -> bool:
    return address is not None and any(address in network for network in settings.SIDEGRAPH_TRUSTED_PROXIES)


class KnownOrigin:
    """Tells the audit trail and the rate limits who is calling."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with audit.serving(audit.Origin(client_address(request), request.user)):
            return self.get_response(request)

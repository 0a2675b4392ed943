"""Signing in by a header, which a proxy that knows the person sets. It counts only from that proxy."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from memory.actions import accounts, audit, tokens
from memory.errors import SidegraphError
from memory.views import sign_in
from memory.views.origin import is_from_trusted_proxy

_MARK = "signed_in_by_proxy"


class ProxySignIn:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if settings.SIDEGRAPH_PROXY_USER_HEADER:
            try:
                _follow_proxy(request)
            except SidegraphError as refusal:
                logout(request)
                return sign_in.refusal_page(request, "You cannot be signed in", str(refusal))
        return self.get_response(request)


def _follow_proxy(request: HttpRequest) -> None:
    name = _header(request, settings.SIDEGRAPH_PROXY_USER_HEADER) if is_from_trusted_proxy(request) else ""
    if not name:
        # The session lasts only while the proxy vouches for it. One that a password opened is left alone.
        if request.session.get(_MARK):
            logout(request)
        return
    if tokens.PREFIX in request.headers.get("Authorization", "") and not request.user.is_authenticated:
        return  # An agent keeps no cookie, and would open a session with each call.
    audit.identify(None, "proxy")
    user = _signed_in_as(request, name)
    if email := _header(request, settings.SIDEGRAPH_PROXY_EMAIL_HEADER):
        accounts.set_email(user, email)
    if header := settings.SIDEGRAPH_PROXY_GROUPS_HEADER:
        accounts.set_groups(user, [group.strip() for group in _header(request, header).split(",")])
    audit.identify(user, "pages")


def _signed_in_as(request: HttpRequest, name: str) -> Any:
    if request.user.get_username() != User.normalize_username(name) or not request.session.get(_MARK):
        sign_in.admit(request, accounts.usable_account(name), "proxy")
        request.session[_MARK] = True
    return request.user


def _header(request: HttpRequest, name: str) -> str:
    # WSGI reads a header's bytes as Latin-1.
    value = request.headers.get(name, "") if name else ""
    return value.encode("latin-1", "replace").decode(errors="replace").strip()

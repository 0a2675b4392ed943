"""Signing in on a laptop: whoever can read the output of `sidegraph serve` is its user."""

import hashlib
import secrets
import time

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

LINK_SECONDS = 60 * 60

# Kept in memory only, so that a link dies with the server that printed it.
_links: dict[str, tuple[int, float]] = {}


def local_account(name: str) -> User:
    """The account of git's user, whose name goes into verdicts. It has no password."""
    name = name or "Local user"
    username = f"local-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    values = {"first_name": name[:150], "is_staff": True, "is_superuser": True, "password": "!"}
    return User.objects.get_or_create(username=username, defaults=values)[0]


def issue(user: User) -> str:
    """The path of a link that signs this user in once."""
    token = secrets.token_urlsafe(32)
    _links[_digest(token)] = user.pk, time.monotonic() + LINK_SECONDS
    return reverse("sign-in", args=[token])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@never_cache
@require_GET
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    user_id, deadline = _links.pop(_digest(token), (0, 0.0))
    if time.monotonic() < deadline and (user := User.objects.filter(pk=user_id, is_active=True).first()):
        login(request, user)
    if request.user.is_authenticated:
        return redirect("admin:index")
    page = {"title": "This link no longer works", "site_header": "Sidegraph", "site_title": "Sidegraph"}
    return render(request, "admin/login.html", page, status=403)

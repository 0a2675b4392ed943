"""Signing in: with a password, or on a laptop with the link that `sidegraph serve` prints."""

import hashlib
import secrets
import time
from typing import Any

from django.conf import settings
from django.contrib.auth import login, user_logged_out
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from memory.actions import audit, throttling
from memory.errors import NotAllowed
from memory.recall import access

LINK_SECONDS = 60 * 60
_TEMPLATE = "admin/login.html"

# Kept in memory only, so that a link dies with the server that printed it.
_links: dict[str, tuple[int, float]] = {}


def local_account(name: str) -> User:
    """The account of git's user, whose name goes into verdicts. It has no password."""
    if settings.SIDEGRAPH_SITE_URL:
        raise NotAllowed(
            "A team site gives no sign-in links.",
            fix=f"Sign in at {settings.SIDEGRAPH_SITE_URL}/, or unset SIDEGRAPH_SITE_URL.",
        )
    name = name or "Local user"
    username = f"local-{_digest(name)[:12]}"
    values = {"first_name": name[:150], "is_staff": True, "is_superuser": True, "password": "!"}
    return User.objects.get_or_create(username=username, defaults=values)[0]


def issue(user: User) -> str:
    """The path of a link that signs this user in once."""
    token = secrets.token_urlsafe(32)
    _links[_digest(token)] = user.pk, time.monotonic() + LINK_SECONDS
    return reverse("sign-in", args=[token])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def admit(request: HttpRequest, user: User, way: str) -> None:
    login(request, user)
    audit.identify(user, way)
    audit.audit("signed in", user.get_username())


@receiver(user_logged_out)
def _note_signing_out(user: User | None, **_: Any) -> None:
    if user:
        audit.audit("signed out", user.get_username())


def _page(title: str) -> dict[str, Any]:
    names = {"site_header": "Sidegraph", "site_title": "Sidegraph"}
    return {"title": title, "is_team_site": bool(settings.SIDEGRAPH_SITE_URL), **names}


def refusal_page(request: HttpRequest, title: str, cause: str = "") -> HttpResponse:
    return render(request, _TEMPLATE, _page(title) | {"cause": cause}, status=403)


@never_cache
@require_GET
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if settings.SIDEGRAPH_SITE_URL:
        raise Http404
    user_id, deadline = _links.pop(_digest(token), (0, 0.0))
    if time.monotonic() < deadline and (user := User.objects.filter(pk=user_id, is_active=True).first()):
        admit(request, user, "link")
    if request.user.is_authenticated:
        return redirect(settings.LOGIN_REDIRECT_URL)
    return refusal_page(request, "This link no longer works")


class PasswordForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "The name or the password is wrong. Capital letters count in both."
    }
    seconds_to_wait = 0

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        try:
            with throttling.signing_in(name):
                return super().clean()
        except throttling.TooManyRequests as refusal:
            self.seconds_to_wait = refusal.seconds
            raise ValidationError(str(refusal)) from None
        except ValidationError:
            audit.identify(None, "password")
            # What is no account's name may be a password in the wrong field.
            is_known = User.objects.filter(username=name).exists()
            audit.audit("sign-in failed", name if is_known else "an unknown name")
            raise

    def confirm_login_allowed(self, user: Any) -> None:
        if not access.is_usable(user):
            raise self.get_invalid_login_error()


class PasswordSignIn(LoginView):
    form_class = PasswordForm
    template_name = _TEMPLATE

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if access.may_enter(request.user):
            return HttpResponseRedirect(self.get_success_url())
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        has_no_role = self.request.user.is_authenticated and not access.may_enter(self.request.user)
        page = _page("You have no role yet" if has_no_role else "Sign in")
        return super().get_context_data(**more) | page | {"has_no_role": has_no_role}

    def form_valid(self, form: Any) -> HttpResponse:
        admit(self.request, form.get_user(), "password")
        return HttpResponseRedirect(self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.seconds_to_wait:
            response.status_code, response["Retry-After"] = 429, str(form.seconds_to_wait)
        return response


urlpatterns = [
    # It takes the place of the admin's own, which admits only staff.
    path("admin/login/", PasswordSignIn.as_view()),
    path("sign-in/<slug:token>/", sign_in, name="sign-in"),
]

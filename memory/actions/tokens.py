"""Issuing, presenting and revoking tokens."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone

from memory.actions.audit import audit
from memory.errors import InvalidInput, NotAllowed
from memory.models import Repository
from memory.models.access import Scope, Token
from memory.recall import access
from memory.recall.text import echo
from memory.store.encoding import storable

PREFIX = "sgt_"
_USUAL_DAYS = 90
MOST_ACTIVE = 100
LONGEST_NAME = 100
_HINT_LENGTH = 10
# A token's last use is known to within this, so that reading is not writing.
_USE_PRECISION = timedelta(minutes=5)


class BadToken(NotAllowed):
    code = "bad-token"


class Issued(NamedTuple):
    token: Token
    secret: str  # It is kept nowhere.


def usual_days() -> int:
    return min(_USUAL_DAYS, int(settings.SIDEGRAPH_TOKEN_DAYS))


def issue_token(
    user: Any,
    name: str,
    *,
    scopes: Collection[str] = (Scope.READ,),
    repositories: Collection[Repository] = (),
    days: int | None = None,
) -> Issued:
    """A token that can do what its scopes allow, as far as its owner's roles do at the time of use."""
    days = usual_days() if days is None else days
    _check(user, name, scopes, days)
    # The answer to a proposal names records, so there is no proposing without reading.
    wanted = {*scopes, Scope.READ} if Scope.PROPOSE in scopes else set(scopes)
    secret = PREFIX + secrets.token_hex(24)
    token = Token.objects.create(
        user=user,
        name=echo(name, LONGEST_NAME),
        digest=_digest(secret),
        hint=secret[:_HINT_LENGTH],
        scopes=[scope for scope in Scope.values if scope in wanted],
        repositories=sorted({each.home_id for each in repositories}),
        expires_at=timezone.now() + timedelta(days=days),
    )
    reach = ", ".join(token.repositories) or "all of its owner's repositories"
    terms = f"{', '.join(token.scopes)}; {reach}; until {token.expires_at:%Y-%m-%d}"
    audit("token issued", f"{token} of {user.get_username()}", detail=terms)
    return Issued(token, secret)


def revoke_token(token: Token) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit("token revoked", f"{token} of {token.user.get_username()}")
    token.refresh_from_db()


def present_token(secret: str) -> Any:
    """The token's owner, with no more rights than the token has. Raises BadToken."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret)).first()
    fix = "Make a new one on the site, under Tokens."
    if token is None:
        raise BadToken("This token is not known.", fix=fix)
    if token.state != "active":
        raise BadToken(f"The token {token} is {token.state}.", fix=fix)
    if not access.is_usable(token.user):
        raise BadToken(f"The account behind the token {token} is closed.", fix="Ask an administrator.")
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    owner: Any = token.user
    owner.presented_token = token
    return owner


def _check(user: Any, name: str, scopes: Collection[str], days: int) -> None:
    if not name.strip() or len(name) > LONGEST_NAME:
        raise InvalidInput(
            f"A token needs a name of up to {LONGEST_NAME} characters.", fix="Say where it will be used."
        )
    if not scopes or not set(scopes) <= set(Scope.values):
        raise InvalidInput("A token needs a scope.", fix=f"Choose from {', '.join(Scope.values)}.")
    if not 1 <= days <= settings.SIDEGRAPH_TOKEN_DAYS:
        raise InvalidInput(f"A token lasts from 1 to {settings.SIDEGRAPH_TOKEN_DAYS} days.")
    if not access.is_usable(user):
        raise NotAllowed(f"The account {user.get_username()} is closed.")
    active = Token.objects.filter(user=user, revoked_at=None, expires_at__gt=timezone.now())
    if active.count() >= MOST_ACTIVE:
        raise NotAllowed(f"This account has {MOST_ACTIVE} active tokens.", fix="Revoke one.")


def _digest(secret: str) -> str:
    # 192 random bits need neither salt nor a slow hash.
    return hashlib.sha256(storable(secret).encode()).hexdigest()

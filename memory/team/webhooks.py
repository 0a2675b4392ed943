"""Whether a webhook's delivery comes from the repository's host. Its payload is never parsed."""

import base64
import hmac
import secrets
import time
from collections.abc import Mapping

from memory.actions.audit import audit
from memory.models import Remote
from memory.store.encoding import storable
from memory.team import vault

# GitLab wants a signing token in this form: the prefix, and then 32 bytes in base 64.
_PREFIX = "whsec_"
_FRESH_SECONDS = 300


def renew_secret(remote: Remote) -> str:
    """This is the only time that it is given out. The one before it stops working."""
    secret = _new_secret()
    remote.webhook_secret = vault.seal(secret)
    remote.save(update_fields=["webhook_secret"])
    audit("webhook secret made", remote.url, repository=remote.repository)
    return secret


def sender(slug: str, headers: Mapping[str, str], body: bytes) -> Remote | None:
    """The remote, if the delivery proves that it has its secret. An unknown slug takes the same steps."""
    remote = Remote.objects.filter(pk=storable(slug)).first()
    sealed, decoy = remote.webhook_secret if remote else "", vault.seal(_new_secret())
    secret = vault.unseal(sealed or decoy) or _new_secret()
    proofs = [check(secret, headers, body) for check in (_by_github, _by_gitlab_token, _by_gitlab_signature)]
    return remote if any(proofs) else None


def _new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def _by_github(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    digest = hmac.digest(secret.encode(), body, "sha256").hex()
    return _is_same(headers.get("X-Hub-Signature-256", ""), f"sha256={digest}")


def _by_gitlab_token(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    return _is_same(headers.get("X-Gitlab-Token", ""), secret)


def _by_gitlab_signature(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    sent_at = headers.get("Webhook-Timestamp", "")
    if not (sent_at.isdecimal() and len(sent_at) < 20 and abs(time.time() - int(sent_at)) <= _FRESH_SECONDS):
        return False
    signed = _as_bytes(f"{headers.get('Webhook-Id', '')}.{sent_at}.") + body
    digest = hmac.digest(base64.b64decode(secret.removeprefix(_PREFIX)), signed, "sha256")
    expected = f"v1,{base64.b64encode(digest).decode()}"
    return any(_is_same(given, expected) for given in headers.get("Webhook-Signature", "").split())


def _is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_as_bytes(given), expected.encode())


def _as_bytes(header: str) -> bytes:
    return header.encode(errors="replace")

"""A remote's secrets, encrypted with a key that follows from the site's secret key."""

import base64
import json
from dataclasses import asdict, dataclass, field

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac

from memory.git import addresses
from memory.git.remotes import Access, Unauthorised
from memory.models import Remote


@dataclass(frozen=True)
class Credentials:
    user: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    ssh_key: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self.token or self.ssh_key)


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if it was sealed under a secret key that the site no longer has."""
    try:
        return _cipher().decrypt(sealed).decode()
    except (InvalidToken, ValueError):
        return None


def seal_credentials(credentials: Credentials, url: str) -> str:
    """They are sealed together with their server, so no change of the URL can send them to another."""
    return seal(json.dumps([addresses.read(url).server, asdict(credentials)])) if credentials else ""


def credentials_of(remote: Remote) -> Credentials | None:
    """None if there are some, and they cannot be decrypted."""
    if not remote.credentials:
        return Credentials()
    if (text := unseal(remote.credentials)) is None:
        return None
    server, values = json.loads(text)
    return Credentials(**values) if server == addresses.read(remote.url).server else Credentials()


def access_to(remote: Remote) -> Access:
    if (credentials := credentials_of(remote)) is None:
        raise Unauthorised(
            "The credentials cannot be decrypted, because the site's secret key has changed.",
            fix="Give them again, or list the earlier key in SIDEGRAPH_OLD_SECRET_KEYS.",
        )
    return Access(
        remote.url, settings.SIDEGRAPH_GIT_TRANSPORTS, host_keys=remote.host_keys, **asdict(credentials)
    )


def reseal(remote: Remote) -> None:
    """Move what an old key sealed to the present one, so that the old key can be dropped."""
    for name in ("credentials", "webhook_secret") if settings.SECRET_KEY_FALLBACKS else ():
        sealed = getattr(remote, name)
        if text := unseal(sealed):
            Remote.objects.filter(pk=remote.pk, **{name: sealed}).update(**{name: seal(text)})


def _cipher() -> MultiFernet:
    keys = (
        salted_hmac("sidegraph.remotes", "", secret=secret, algorithm="sha256").digest()
        for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    )
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in keys])

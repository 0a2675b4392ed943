"""A remote's URL, taken apart. No message repeats the URL, which may hold a secret."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from memory.errors import InvalidInput

TRANSPORTS = ("https", "ssh", "http", "file")
URL_CHARACTERS = 2000

_PORTS = {"https": 443, "http": 80, "ssh": 22}
# Neither starts with a dash, which ssh would read as an option.
_HOST = r"(?P<host>[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])"
_LOGIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]*")
_URL = re.compile(
    rf"(?P<scheme>(?i:https?|ssh))://(?:(?P<user>[^/]*)@)?{_HOST}(?::(?P<port>[0-9]{{1,5}}))?(?P<path>/[^?#@\s]+)"
)
_SCP = re.compile(rf"(?:(?P<user>[^@/:]*)@)?{_HOST}:(?P<path>[^-:?#@\s][^?#@\s]*)")
_FORMS = "Give https://HOST/PATH or USER@HOST:PATH, as you would to `git clone`, with no `?` or `#`."


class Address(NamedTuple):
    url: str  # With no secret in it.
    transport: str
    server: str  # `https://host:port`: whom credentials are meant for. Empty for a folder.
    # What stood before the `@` of an HTTP URL.
    user: str = ""
    password: str = ""

    @property
    def name(self) -> str:
        """The project's, as `git clone` would call its folder."""
        return re.split(r"[/:]", self.url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]


def read(text: str) -> Address:
    """Only the listed transports have a form here, so no URL can name `ext` or a remote helper."""
    text = text.strip()
    if len(text) > URL_CHARACTERS or not text.isprintable():
        raise InvalidInput("The URL is too long, or holds a control character.", fix=_FORMS)
    if text.startswith(("/", "file:///")):
        return Address(text, "file", "")
    match = _URL.fullmatch(text) if "://" in text else _SCP.fullmatch(text)
    if match is None and text.startswith((".", "~")):
        raise InvalidInput("A folder must be given by its whole path.", fix="Start it with a slash.")
    if match is None:
        raise InvalidInput("This is not a git URL that the site can fetch.", fix=_FORMS)
    parts = match.groupdict(default="")
    transport = parts.get("scheme", "ssh").lower()
    port = int(parts.get("port") or _PORTS[transport])
    if not 0 < port < 2**16:
        raise InvalidInput("The URL's port is not one from 1 to 65535.", fix=_FORMS)
    server = f"{transport}://{parts['host'].lower()}:{port}"
    if transport == "ssh":
        if parts["user"] and not _LOGIN.fullmatch(parts["user"]):
            raise InvalidInput("An SSH URL takes a plain user name, and no password.", fix="Give a key.")
        return Address(text, transport, server)
    user, _, password = parts["user"].partition(":")
    url = f"{transport}://{text[match.start('host') :]}"
    return Address(url, transport, server, unquote(user), unquote(password))

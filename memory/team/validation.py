"""What an administrator may type about a hosted repository. No message repeats what could be a secret."""

import re
from dataclasses import replace

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from django.conf import settings

from memory.errors import Conflict, InvalidInput
from memory.git import addresses
from memory.git.addresses import Address
from memory.models import Remote, Repository
from memory.team.vault import Credentials

SLUG_CHARACTERS = 40
NAME_CHARACTERS = 100
SECRET_CHARACTERS = 20_000

# Two hyphens in a row mark a branch's slug.
_SLUG = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_HOST_KEY = re.compile(r"(@[a-z-]+ +)?\S+ +(ssh|ecdsa|sk)-\S+ +[A-Za-z0-9+/=]+( .*)?")


def address(url: str, *, of: Remote | None = None) -> Address:
    found, allowed = addresses.read(url), settings.SIDEGRAPH_GIT_TRANSPORTS
    if found.transport not in allowed:
        way = "from a folder" if found.transport == "file" else f"over {found.transport}"
        raise InvalidInput(
            f"The site does not fetch {way}.",
            fix=f"Use {' or '.join(allowed)}, or start the site with "
            f"SIDEGRAPH_GIT_TRANSPORTS={','.join((*allowed, found.transport))}.",
        )
    plain = found.url.rstrip("/").removesuffix(".git")
    twins = Remote.objects.filter(url__in=[plain + end for end in ("", "/", ".git", ".git/")])
    if twin := twins.exclude(pk=of.pk if of else "").first():
        raise Conflict(f"The site has this repository already, as {twin.pk}.")
    return found


def credentials(given: Credentials, found: Address) -> Credentials:
    """Those that were given, completed by what was pasted in the URL."""
    given = Credentials(given.user.strip(), given.token.strip(), given.ssh_key.replace("\r\n", "\n").strip())
    if given.token or found.password:
        given = replace(given, user=given.user or found.user, token=given.token or found.password)
    elif found.user:  # Alone before the `@`, it is a token.
        given = replace(given, token=found.user)
    if given.token and found.transport not in ("https", "http"):
        raise InvalidInput("A token is for an HTTPS URL.", fix="Give an SSH key, or the HTTPS URL.")
    if given.ssh_key and found.transport != "ssh":
        raise InvalidInput("An SSH key is for an SSH URL.", fix="Give a token, or the SSH URL.")
    if given.user and not given.token:
        raise InvalidInput("A user name goes with a token.", fix="Give both.")
    login = given.user + given.token
    if len(login) > SECRET_CHARACTERS or not login.isprintable():
        raise InvalidInput("The token or its user name is not one line of text.", fix="Copy it again.")
    if given.ssh_key and not _is_open_key(given.ssh_key):
        raise InvalidInput(
            "The SSH key is not a private key without a passphrase.",
            fix="Make one with `ssh-keygen -t ed25519 -N ''`, and give the file that does not end in .pub.",
        )
    return given


def host_keys(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    if len(text) > SECRET_CHARACTERS or not all(
        line.isprintable() and _HOST_KEY.fullmatch(line) for line in lines
    ):
        raise InvalidInput(
            "The host keys are not lines of the form HOST TYPE KEY.", fix="`ssh-keyscan HOST` prints them."
        )
    return "\n".join(lines)


def name(text: str) -> str:
    text = text.strip()
    if not (0 < len(text) <= NAME_CHARACTERS and text.isprintable()):
        raise InvalidInput(f"A name is one line of 1 to {NAME_CHARACTERS} characters.")
    return text


def slug(wanted: str, project: str) -> str:
    """The one that is wanted, or else the first free one that the project's name gives."""
    if not wanted:
        stem = re.sub(r"[^a-z0-9]+", "-", project.lower())[: SLUG_CHARACTERS - 6].strip("-") or "repo"
        taken = set(Repository.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
        choices = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
        return next(choice for choice in choices if choice not in taken)
    if len(wanted) > SLUG_CHARACTERS or not _SLUG.fullmatch(wanted):
        raise InvalidInput(
            f"A slug is up to {SLUG_CHARACTERS} small letters and digits, with single hyphens."
        )
    if Repository.objects.filter(slug=wanted).exists():
        raise Conflict(f"The slug {wanted} is taken.", fix="Choose another.")
    return wanted


def _is_open_key(text: str) -> bool:
    load = serialization.load_ssh_private_key if "OPENSSH" in text else serialization.load_pem_private_key
    try:
        return len(text) <= SECRET_CHARACTERS and bool(load(f"{text}\n".encode(), None))
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return False

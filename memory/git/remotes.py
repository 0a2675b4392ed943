"""The only git that uses the network: it fetches, and it pushes without force.

Secrets reach git through its environment and a private file, never its arguments or a configuration file.
"""

import base64
import os
import re
import shlex
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memory import system
from memory.git import addresses, clones
from memory.git.branches import LOCAL, ORIGIN
from memory.git.layout import is_object_id
from memory.git.runner import GitError, GitTimeout, Process

ASK_SECONDS, PUSH_SECONDS, FETCH_SECONDS = 60.0, 120.0, 1200.0
_MESSAGE_CHARACTERS = 600
# `printf` is the shell's own, so the token is in no process's arguments.
_HELPER = (
    '!give() { [ "$1" != get ] || '
    'printf \'username=%s\\npassword=%s\\n\' "$SIDEGRAPH_GIT_USER" "$SIDEGRAPH_GIT_TOKEN"; }; give'
)
_SETTINGS = {
    "credential.helper": "",  # Forgets the machine's own, which would be handed the token to keep.
    "fetch.unpackLimit": "1",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    "push.gpgSign": "false",
}
_NOISE = (
    *("To ", "Done", "!\t", "hint:", "error: failed to push"),
    *("fatal: Could not read from remote", "Please make sure", "and the repository exists"),
)
_SSH = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "UpdateHostKeys=no", "ForwardAgent=no"),
    *("ControlPath=none", "ConnectTimeout=20", "ServerAliveInterval=30"),
)


class RemoteError(GitError):
    code = "remote"


class Moved(RemoteError):
    """The branch has a commit that the push lacks. Fetch, build on it, and push again."""


class Refused(RemoteError):
    """The remote answered, and said no. A person has something to put right."""


class Unauthorised(Refused):
    """The credentials, or the host's key, are wrong or missing."""


class NoSuchRepository(Refused):
    """Hosts say the same of a repository that the credentials may not see."""


class Unreachable(RemoteError):
    """No answer, or half of one. A push that ends so may have landed."""


_CAUSES: tuple[tuple[str, type[RemoteError], str, str], ...] = (
    (
        r"transport '\w+' not allowed",
        Refused,
        "The transport is not allowed",
        "See SIDEGRAPH_GIT_TRANSPORTS.",
    ),
    (
        r"Host key verification failed",
        Unauthorised,
        "The host's key is unknown, or has changed",
        "Compare the output of `ssh-keyscan HOST` with the keys that the host publishes, and give it as "
        "this repository's host keys.",
    ),
    (
        r"Authentication failed|could not read (Username|Password)|Permission denied \(|error: 40[13]"
        r"|Permission to .* denied|marked as read only|not allowed to (push|upload|download)",
        Unauthorised,
        "The remote did not accept the site's credentials",
        "Give this repository a token or an SSH key that may read and push.",
    ),
    (
        r"(?i)repository ('.*' )?not found|not appear to be a git repository|could not be found"
        r"|is this a git repository|error: 404",
        NoSuchRepository,
        "The remote has no such repository",
        "Check the URL, and that the credentials may see the repository.",
    ),
    (
        r"(?i)certificate",
        Refused,
        "The host's certificate is not trusted",
        "Name your authority's certificate in GIT_SSL_CAINFO.",
    ),
)


@dataclass(frozen=True)
class Access:
    """How to reach one remote."""

    url: str
    transports: Collection[str]
    user: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    ssh_key: str = field(default="", repr=False)
    host_keys: str = field(default="", repr=False)

    @property
    def login(self) -> str:
        """GitHub and GitLab take any name with a token."""
        return self.user or "x-access-token"


class Head(NamedTuple):
    branch: str  # Empty if the remote's HEAD names none that exists.
    object_format: str


def ask(root: Path, access: Access) -> Head:
    """What a clone must know before it fetches. `root` need not hold one yet."""
    output = _run(root, access, "ls-remote", "--symref", asked=["HEAD", f"{LOCAL}*"], timeout=ASK_SECONDS)
    named = re.search(rf"^ref: {LOCAL}(.+)\tHEAD$", output, re.MULTILINE)
    is_sha256 = re.search(r"^[0-9a-f]{64}\t", output, re.MULTILINE)
    return Head(named[1] if named else "", "sha256" if is_sha256 else "sha1")


def fetch(root: Path, access: Access) -> None:
    """Make refs/remotes/origin/ what the remote's branches are, whatever was deleted or rewritten there."""
    options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    # A branch that is called HEAD would be written through our symbolic ref, over the default branch.
    refspecs = [f"+{LOCAL}*:{ORIGIN}*", f"^{LOCAL}HEAD"]
    _run(root, access, "fetch", *options, asked=refspecs, timeout=FETCH_SECONDS)


def push(root: Path, access: Access, commit: str, branch: str) -> None:
    """Create the branch at this commit, or move it forward. Raises Moved, Refused or Unreachable."""
    if not is_object_id(commit):  # With a `+` before it, the push would be forced.
        raise GitError(f"Not a commit's id: {commit!r}.")
    options = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
    _run(root, access, "push", *options, asked=[f"{commit}:{LOCAL}{branch}"], timeout=PUSH_SECONDS)
    clones.set_ref(root, f"{ORIGIN}{branch}", commit)


def _run(root: Path, access: Access, command: str, *options: str, asked: list[str], timeout: float) -> str:
    with _environment(access) as variables:
        variables |= clones.confined_to(root)
        process = Process(root, command, *options, "--", access.url, *asked, config={}, variables=variables)
        try:
            return os.fsdecode(process.output(timeout=timeout))
        except GitTimeout as late:
            raise Unreachable(late.cause, fix="It is tried again.") from None
        except GitError as error:
            raise _explained(error.transcript, access) from None


def _explained(transcript: str, access: Access) -> RemoteError:
    # Of ssh's page about a host's key, one line is not about our temporary file.
    about_key = re.search(r".*strict checking.*", transcript)
    said = _in_one_line(_without_secrets(about_key[0] if about_key else transcript, access))
    if rejected := re.search(r"^!\t.*\t\[(remote )?rejected\](.*)", transcript, re.MULTILINE):
        # The remote reports a push that lost a race while it was under way.
        raced = re.search(r"cannot lock ref|failed to lock|incorrect old value|already exists", transcript)
        if not rejected[1] or (raced and "cannot create" not in transcript):
            return Moved("The branch has moved on the remote.", fix="It is tried again.")
        said = _in_one_line(_without_secrets(transcript + rejected[2], access))
        return Refused(
            f"The remote refused the push: {said}",
            fix="Let the site's credentials push there, or have it publish for a pull request.",
        )
    for pattern, kind, cause, fix in _CAUSES:
        if re.search(pattern, transcript):
            return kind(f"{cause}: {said}", fix=fix)
    return Unreachable(
        f"The remote could not be reached: {said}", fix="Check the URL and the network. It is tried again."
    )


def _in_one_line(transcript: str) -> str:
    """A server writes some of this, so it may hold anything."""
    lines = (line for line in transcript.splitlines() if not line.startswith(_NOISE))
    text = " ".join(re.sub(r"^((fatal|error|remote): *)+", "", line) for line in lines)
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return f"{text[:_MESSAGE_CHARACTERS].rstrip('.') or 'no reason was given'}."


def _without_secrets(text: str, access: Access) -> str:
    """A server may quote what it was sent."""
    if access.token:
        header = base64.b64encode(f"{access.login}:{access.token}".encode()).decode()
        text = text.replace(header, "[secret]").replace(access.token, "[secret]")
    return text


@contextmanager
def _environment(access: Access) -> Iterator[dict[str, str]]:
    address, settings = addresses.read(access.url), dict(_SETTINGS)
    variables = {
        name: os.environ[name] for name in ("GIT_SSL_CAINFO", "GIT_SSL_CAPATH") if name in os.environ
    }
    # git holds redirects, and URLs that its configuration rewrites, to this list too.
    allowed = ":".join(name for name in addresses.TRANSPORTS if name in access.transports)
    variables |= {"GIT_ALLOW_PROTOCOL": allowed, "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
    if access.token and address.transport in ("https", "http"):
        # For this server alone, so that a redirect to another is not given the token.
        settings[f"credential.{address.server}.helper"] = _HELPER
        variables |= {"SIDEGRAPH_GIT_USER": access.login, "SIDEGRAPH_GIT_TOKEN": access.token}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    variables["GIT_CONFIG_COUNT"] = str(len(settings))
    with ExitStack() as files:
        yield variables | {"GIT_SSH_COMMAND": _ssh_command(access, files), "GIT_SSH_VARIANT": "ssh"}


def _ssh_command(access: Access, files: ExitStack) -> str:
    """With no key or host keys of the repository's own, ssh uses those of the account that runs the site."""
    options = list(_SSH)
    if access.ssh_key:
        key = files.enter_context(_private_file(access.ssh_key))
        options += [f'IdentityFile="{key}"', "IdentitiesOnly=yes", "IdentityAgent=none"]
    if access.host_keys:
        options.append(f'UserKnownHostsFile="{files.enter_context(_private_file(access.host_keys))}"')
    return shlex.join(["ssh", *(word for option in options for word in ("-o", option))])


@contextmanager
def _private_file(text: str) -> Iterator[str]:
    """Where the system allows it the file has no name, so a worker that is killed leaves no key behind."""
    descriptors = system.descriptors_folder()
    with (tempfile.TemporaryFile if descriptors else tempfile.NamedTemporaryFile)() as file:
        file.write(f"{text.strip()}\n".encode())
        file.flush()
        yield f"{descriptors}/{file.fileno()}" if descriptors else file.name

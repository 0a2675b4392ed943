"""Which of the site's repositories a checkout is: by its remotes, however their addresses are spelled."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from memory.git.layout import find_layout
from memory.git.runner import GitError, run
from memory.store.encoding import Json, storable
from memory.uplink.site import Site

MOST_REMOTES = 20
_GIT_SECONDS = 1.0

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_SCP = re.compile(r"(?:.*@)?(?P<host>\[[^]]*]|[^:/\\]{2,}):(?P<path>.*)", re.DOTALL)
_AUTHORITY = re.compile(r"(?P<host>\[[^]]*]|[^:/]*)(?::\d*)?(?P<path>/.*)?", re.DOTALL)
# What a host puts in its address for one transport alone.
_SSH_HOST = re.compile(r"^(?:ssh|altssh|www)\.(?=.*\.)")
_TRANSPORT_STEP = re.compile(r"^(?:scm|v3)/(?=.*/)|(?<=/)_git/")


def identity(url: str, base: Path = Path()) -> str:
    """`host/path`, or a folder, with no user, password, port or query. Empty if the address is unclear."""
    url = url.strip()
    if found := _URL.fullmatch(url):
        if found["scheme"].lower() == "file":
            return _folder(unquote(found["rest"].removeprefix("localhost")), base)
        # A password can hold any character, so all before the last @ is taken for one.
        found = _AUTHORITY.fullmatch(re.split("[?#]", found["rest"].rpartition("@")[2])[0])
    elif "::" in url.partition("[")[0]:  # A transport's helper, whose arguments could be anything.
        return ""
    elif url.startswith(("/", ".")) or not (found := _SCP.fullmatch(url)):
        return _folder(url, base)
    if not (found and found["host"] and found["path"]):
        return ""
    path = re.sub("/+", "/", unquote(found["path"])).lower().strip("/").removesuffix(".git").strip("/")
    return storable(f"{_SSH_HOST.sub('', found['host'].lower())}/{_TRANSPORT_STEP.sub('', path)}")


def is_same(mine: str, hosted: str) -> bool:
    """Whether a checkout's identity means the site's. Its host may be an alias from an ssh configuration."""
    (host, _, path), (hosted_host, _, hosted_path) = mine.partition("/"), hosted.partition("/")
    is_alias = host and hosted_host and ("." not in host or host.startswith(f"{hosted_host}-"))
    return bool(path) and path == hosted_path and (host == hosted_host or bool(is_alias))


def which(site: Site, root: Path | None) -> Json:
    """How a request names the repository. `root` is the project's, if there is one."""
    if site.repository:
        return {"repository": site.repository}
    return {"remotes": remotes_of(root) if root else []}


def top_of(folder: Path) -> Path | None:
    layout = find_layout(folder)
    return layout.top if layout else None


def remotes_of(root: Path) -> list[str]:
    """`origin` first. A project in a subfolder has none: the site's paths start at the repository's top."""
    lines = []
    if top_of(root) == root.resolve():
        with suppress(GitError):
            lines = os.fsdecode(run(root, "remote", "-v", config={}, timeout=_GIT_SECONDS)).splitlines()
    urls = [re.sub(r" \((fetch|push)\).*$", "", line).partition("\t") for line in lines]
    urls.sort(key=lambda remote: remote[0] != "origin")
    return list(dict.fromkeys(filter(None, (identity(url, root) for _, _, url in urls))))[:MOST_REMOTES]


def _folder(path: str, base: Path) -> str:
    if not path:
        return ""
    return storable(os.path.realpath(base / storable(path)).removesuffix(".git").rstrip("/"))

"""Links to code where its remote shows it: GitHub, GitLab, Bitbucket, Gitea and their likes."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from memory import system
from memory.git.layout import find_layout, is_object_id
from memory.git.runner import GitError, read_config
from memory.models import Remote, Repository


class Style(NamedTuple):
    name: str
    file: str
    line: str
    commit: str


_GITHUB = Style("GitHub", "blob", "L", "commit")
_GITEA = Style("Gitea", "src/commit", "L", "commit")
# By a word in the host's name. Others get GitHub's addresses, which GitLab and Gitea redirect.
_STYLES = {
    "github": _GITHUB,
    "gitlab": Style("GitLab", "-/blob", "L", "-/commit"),
    "bitbucket": Style("Bitbucket", "src", "lines-", "commits"),
    "gitea": _GITEA,
    "forgejo": _GITEA._replace(name="Forgejo"),
    "codeberg": _GITEA._replace(name="Codeberg"),
}
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^@:/]{2,}):(?!//)(?P<path>.+)")
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")
_PROJECT = re.compile(r"[\w.~%+-]+(/[\w.~%+-]+)+", re.ASCII)


class Host(NamedTuple):
    project: str  # Its address, with no user or password.
    style: Style

    def commit(self, commit: str) -> str:
        return f"{self.project}/{self.style.commit}/{commit}" if is_object_id(commit) else ""

    def file(self, commit: str, path: str, line: int = 0) -> str:
        if not is_object_id(commit) or ".." in path.split("/"):
            return ""
        address = f"{self.project}/{self.style.file}/{commit}/{quote(path, errors='replace')}"
        return f"{address}#{self.style.line}{line}" if line else address


def read_remote(url: str) -> Host | None:
    """None for a remote that has no pages, such as a folder."""
    url = url.strip()
    if scp := _SCP.fullmatch(url):
        url = f"ssh://{scp['host']}/{scp['path']}"
    try:
        parts = urlsplit(url)
        name, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    project = parts.path.strip("/").removesuffix(".git")
    if parts.scheme not in ("http", "https", "ssh", "git") or "@" in parts.query + parts.fragment:
        return None
    if not (_HOST.fullmatch(name) and _PROJECT.fullmatch(project)):
        return None
    if parts.scheme.startswith("http"):
        site = f"{parts.scheme}://{name}" + (f":{port}" if port else "")
    else:
        site = f"https://{re.sub(r'^(alt)?ssh[.]', '', name)}"
    style = next((each for word, each in _STYLES.items() if word in name), _GITHUB._replace(name=name))
    return Host(f"{site}/{project}", style)


def host_of(repository: Repository) -> Host | None:
    """Looked up once for each instance of the row."""
    if "_host" not in vars(repository):
        vars(repository)["_host"] = read_remote(_remote_of(repository))
    host: Host | None = vars(repository)["_host"]
    return host


def link(repository: Repository, path: str, *, line: int = 0, commit: str = "") -> str:
    """The file at `commit`, or else at the checkout's HEAD. Empty if there is no such address."""
    host = host_of(repository)
    layout = find_layout(repository.root_path) if host else None
    if not host or not layout or not repository.root_path.is_relative_to(layout.top):
        return ""
    from_top = (repository.root_path.relative_to(layout.top) / path).as_posix()
    return host.file(commit or repository.tree_marks.get("head", ""), from_top, line)


def _remote_of(repository: Repository) -> str:
    if repository.is_hosted:
        remote = Remote.objects.filter(repository=repository.parent_id or repository.pk)
        return remote.values_list("url", flat=True).first() or ""
    layout = find_layout(repository.root_path)
    return _origin(repository.root_path, system.stamp(layout.common_dir / "config")) if layout else ""


@lru_cache(maxsize=64)
def _origin(root: Path, config_stamp: str) -> str:
    try:
        return read_config(root).get("remote.origin.url", "")
    except GitError:
        return ""

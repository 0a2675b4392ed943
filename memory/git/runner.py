"""The one door to git: no prompts, no optional locks, none of the repository's programs.

There is no network either, but for `remotes`, which names the transports that it may use.
"""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from memory import system
from memory.errors import SidegraphError
from memory.git import config_files

TIMEOUT_SECONDS = 30.0
_TRANSCRIPT_BYTES = 4096

# Every other GIT_ variable is dropped: inside a hook they describe some other operation, or repository.
_INHERITED = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # No transport, so no ssh command, proxy or credential helper either.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NOGLOB_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SIDEGRAPH_OFF": "",  # The value that filters are set to.
}
_SETTINGS = (
    "core.alternateRefsCommand=",
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "color.diff=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",
    "gc.auto=0",
    "grep.patternType=basic",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
# Looking inside a submodule would run git there, under the submodule's own configuration.
_NO_SUBMODULES = "--ignore-submodules=dirty"
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", _NO_SUBMODULES)
_SWITCHES = {
    "status": (_NO_SUBMODULES,),
    **dict.fromkeys(("diff", "diff-files", "diff-index", "diff-tree", "log", "show"), _PLAIN_DIFF),
}
# These never pass a file through a filter, which saves asking which filters there are.
_UNFILTERED = {"cat-file", "config", "diff-tree", "log", "ls-tree", "merge-base", "rev-list", "rev-parse"}
# Without a `--`, these refuse a revision that is also the name of a file.
_TAKE_EITHER = {"diff", "diff-index", "diff-tree", "log", "rev-list", "show"}

_MOST_CONFIGS = 256
_configs: dict[Path, tuple[dict[str, bytes], dict[str, str]]] = {}


class GitError(SidegraphError):
    """git is missing, refused, or took too long."""

    code = "git"

    def __init__(self, cause: str, *, fix: str = "", status: int | None = None, transcript: str = "") -> None:
        super().__init__(cause, fix=fix)
        self.status = status  # None when git did not run to its end.
        self.transcript = transcript  # All its messages, and then the end of its output.


class GitTimeout(GitError):
    def __init__(self, cause: str, output: bytes) -> None:
        super().__init__(cause)
        self.output = output  # What it had printed by then.


class Process:
    """A running git command. Start several to run them side by side.

    `options` are ours. Whatever comes from a user or a file goes in `revisions`, `paths` or `exclude`,
    where it cannot be read as an option or a glob. `config` saves a process if the caller has read it.
    `piped` opens its input; `quiet` drops its messages, for a process that is read without `output`.
    `variables` are set in its environment.
    """

    def __init__(
        self,
        root: Path,
        command: str,
        *options: str,
        revisions: Sequence[str] = (),
        paths: Sequence[str] = (),
        exclude: str = "",
        config: dict[str, str] | None = None,
        piped: bool = False,
        quiet: bool = False,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.command = command
        if any(not revision or revision.startswith("-") for revision in revisions):
            raise GitError(f"Not a revision: {' '.join(revisions)!r}.", fix="Name a commit, branch or tag.")
        if config is None:
            config = {} if command in _UNFILTERED else read_config(root)
        arguments = ["git", "-C", str(root), "--no-pager", *_overrides(config), command]
        pathspecs = _pathspecs(paths, exclude) or (["--"] if revisions and command in _TAKE_EITHER else [])
        arguments += [*_SWITCHES.get(command, ()), *options, *revisions, *pathspecs]
        try:
            self.child: subprocess.Popen[bytes] = subprocess.Popen(
                arguments,
                env=_environment() | dict(variables or {}),
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else subprocess.PIPE,
                **system.OWN_GROUP,
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be started: {error}.", fix="Check that it is on PATH.") from error

    def output(self, *, timeout: float = TIMEOUT_SECONDS, given: bytes | None = None) -> bytes:
        """`given` is the input of a piped process."""
        try:
            output, errors = self.child.communicate(given, timeout=timeout)
        except subprocess.TimeoutExpired as late:
            cause = f"git {self.command} took more than {round(timeout, 2):g} seconds."
            raise GitTimeout(cause, late.output or b"") from None
        finally:
            self.close()
        if self.child.returncode:
            reason = errors.decode(errors="replace").strip().partition("\n")[0] or "no reason given"
            transcript = (errors + output[-_TRANSCRIPT_BYTES:]).decode(errors="replace")
            raise GitError(
                f"git {self.command} failed: {reason}", status=self.child.returncode, transcript=transcript
            )
        return output

    def kill(self) -> None:
        if self.child.poll() is not None:
            return
        with suppress(OSError):
            system.kill_group(self.child)

    def close(self) -> None:
        self.kill()
        self.child.wait()
        for pipe in filter(None, (self.child.stdin, self.child.stdout, self.child.stderr)):
            with suppress(OSError):
                pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def run(
    root: Path,
    command: str,
    *options: str,
    revisions: Sequence[str] = (),
    paths: Sequence[str] = (),
    exclude: str = "",
    config: dict[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> bytes:
    """The output of one git command, run in `root`. See `Process` for the arguments."""
    process = Process(
        root, command, *options, revisions=revisions, paths=paths, exclude=exclude, config=config
    )
    return process.output(timeout=timeout)


def read_config(root: Path, *, timeout: float = TIMEOUT_SECONDS) -> dict[str, str]:
    """What git's config files say here. See `config_files.parsed`.

    Nearly every command needs this first, so it is kept while those files hold the same bytes.
    """
    sources, kept = config_files.contents(root), _configs.get(root)
    if sources and kept and kept[0] == sources:
        return dict(kept[1])
    listing = fields(run(root, "config", "-z", "--list", "--show-origin", timeout=timeout))
    own = [pair for pair in zip(listing[::2], listing[1::2], strict=True) if pair[0].startswith("file:")]
    config = config_files.parsed(entry for _, entry in own)
    if sources and config_files.explain(sources, root, {origin[5:] for origin, _ in own}, config):
        if len(_configs) >= _MOST_CONFIGS:
            _configs.clear()
        _configs[root] = sources, dict(config)
    return config


def fields(output: bytes) -> list[str]:
    """The fields of `-z` output, decoded as file names are, so that any name can be opened again."""
    return os.fsdecode(output).split("\0")[:-1]


def as_text(name: str) -> str:
    """One of `fields` as valid Unicode."""
    return os.fsencode(name).decode(errors="replace")


def _environment() -> dict[str, str]:
    kept = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key in _INHERITED}
    return kept | _ENVIRONMENT


def _trusted() -> list[str]:
    """Containers name a checkout of another owner in the environment, and without that git refuses it."""
    settings, given = [], os.environ.get
    count = given("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count[:9]), len(os.environ)) if count.isdecimal() else 0):
        if given(f"GIT_CONFIG_KEY_{number}", "").lower() == "safe.directory":
            settings.append(f"safe.directory={given(f'GIT_CONFIG_VALUE_{number}', '')}")
    return settings


def _overrides(keys: Iterable[str]) -> list[str]:
    filters = sorted({key.rpartition(".")[0] for key in keys if key.startswith("filter.")})
    # Unlike `-c`, `--config-env` copes with a filter whose name holds an equals sign.
    return [part for setting in (*_SETTINGS, *_trusted()) for part in ("-c", setting)] + [
        f"--config-env={name}.{key}=SIDEGRAPH_OFF"
        for name in filters
        for key in ("clean", "smudge", "process", "required")
    ]


def _pathspecs(paths: Sequence[str], exclude: str) -> list[str]:
    if not exclude:
        return ["--", *(f":(literal){path}" for path in paths)] if paths else []
    return [*_pathspecs(paths or ["."], ""), f":(exclude,literal){exclude}"]

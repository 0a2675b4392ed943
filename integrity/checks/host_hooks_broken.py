"""An agent host was connected, but its hooks cannot work, so memory no longer arrives unasked.

It fires when one of the host's files no longer parses; when our hooks there are missing, outdated or
doubled (by a second copy, or by the peer's); when a setting turns hooks off; or when `sidegraph` is not
on the PATH. `sidegraph install HOST` puts the hooks right, and with `--enable-hooks` it also changes the
project's setting. A file that does not parse is best repaired by hand: the fix sets it aside as
`FILE.broken` and writes a new one. There is no command for a setting in the person's home folder, or for
comments or a byte order mark that the host cannot read; the message names the file.
It is clean where no host is connected, and does not run if a host's files may not be read.
"""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from integrity.checks.inspection import Inspection
from integrity.checks.registry import Where, check
from integrity.checks.results import CannotTell, Problem, Severity, command
from integrity.hosts import setup
from integrity.hosts.catalog import EVERY_FILE, HOSTS, NAME, Host
from integrity.hosts.draft import Draft
from integrity.hosts.faults import Cure, Fault, faults_of, needs_the_path
from memory import system


@check("host-hooks-broken", where=Where.CHECKOUT)
def host_hooks_broken(inspection: Inspection) -> Problem | None:
    draft = Draft(inspection.root)
    _require_access(draft)
    hosts = [host for host in HOSTS.values() if setup.is_installed(draft, host)]
    sentences, fixes = [], []
    if any(needs_the_path(draft, host) for host in hosts) and not shutil.which(NAME):
        sentences.append(f"`{NAME}` is not on the PATH, so no hook runs. Add it in your shell's profile too.")
        fixes.append(f'export PATH={command(sysconfig.get_path("scripts"))}:"$PATH"')
    for host in hosts:
        if faults := list(faults_of(draft, host)):
            sentences.append(f"{host.title}'s hooks need attention: {'; '.join(f.cause for f in faults)}.")
            fixes += _fixes(draft.root, host, faults)
    return Problem(Severity.DEGRADED, " ".join(sentences), " && ".join(fixes)) if sentences else None


def _require_access(draft: Draft) -> None:
    for name in EVERY_FILE:
        try:
            os.close(os.open(draft.root / name, system.READ_FLAGS))
        except PermissionError:
            raise CannotTell(f"{name} cannot be read.") from None
        except OSError:
            continue


def _fixes(root: Path, host: Host, faults: list[Fault]) -> Iterator[str]:
    for file in (root / fault.file for fault in faults if fault.cure is Cure.SET_ASIDE):
        yield command("mv", file, _free_name(file))
    if cures := {fault.cure for fault in faults} - {Cure.BY_HAND}:
        enable = ["--enable-hooks"] if Cure.ENABLE in cures else []
        yield command(NAME, "install", host.id, *enable, "--repo", root)


def _free_name(file: Path) -> str:
    name = f"{file}.broken"
    while os.path.lexists(name):
        name += "~"
    return name

"""Connecting a host to Sidegraph, and disconnecting it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from integrity.hosts import hooks, instructions, peer, plugin, servers, switches
from integrity.hosts.catalog import HOSTS, NAME, SHARED_INSTRUCTIONS, Host
from integrity.hosts.commands import mentions_us
from integrity.hosts.draft import Draft, is_personal
from integrity.hosts.settings import Settings
from memory import system
from memory.store.encoding import Damaged


def install(root: Path, host: Host, *, dry_run: bool = False, enable_hooks: bool = False) -> Draft:
    with drafting(root, dry_run=dry_run) as draft:
        servers.install(draft, host)
        if host.hooks:
            hooks.install(draft, host, host.hooks)
        if host.plugin:
            plugin.install(draft, host.plugin)
        instructions.install(draft, host)
        peer.retire(draft, host)
        if enable_hooks:
            switches.turn_on(draft, host)
        draft.notes += _obstacles(draft, host)
    return draft


def uninstall(root: Path, host: Host, *, dry_run: bool = False) -> Draft:
    with drafting(root, dry_run=dry_run) as draft:
        staying = [other for other in HOSTS.values() if other is not host and is_installed(draft, other)]
        if host.hooks:
            hooks.uninstall(draft, host, host.hooks)
        if host.plugin:
            plugin.uninstall(draft, host.plugin)
        servers.uninstall(draft, host)
        instructions.uninstall(draft, host, staying=staying)
    return draft


@contextmanager
def drafting(root: Path, *, dry_run: bool = False) -> Iterator[Draft]:
    # Hosts share files, so two installs must not overlap.
    with system.locked(root):
        draft = Draft(root)
        yield draft
        if not dry_run:
            draft.save()


def is_installed(draft: Draft, host: Host) -> bool:
    """Also when part of it has been lost. An MCP entry alone is a person's own set-up."""
    if host.hooks and mentions_us(draft.peek(host.hooks.file)):
        return True
    if host.plugin and plugin.is_installed(draft, host.plugin):
        return True
    if not any(map(draft.exists, host.files)) or not instructions.is_installed(draft, host):
        return False
    block_is_its_own = draft.path(instructions.file_of(draft, host)).name != SHARED_INSTRUCTIONS
    return servers.is_installed(draft, host) or (block_is_its_own and bool(unparsable(draft, host)))


def unparsable(draft: Draft, host: Host) -> dict[str, str]:
    """{name: cause}"""
    causes = {}
    for name in filter(draft.exists, host.files):
        try:
            Settings(draft, host, name).container(dict)
        except Damaged as error:
            causes[name] = str(error)
    return causes


def hindrances(draft: Draft, host: Host) -> Iterator[str]:
    for name in filter(draft.exists, host.files):
        with suppress(Damaged):
            if what := Settings(draft, host, name).hindrance:
                yield f"{host.title} cannot read {name} until you remove its {what}"


def _obstacles(draft: Draft, host: Host) -> Iterator[str]:
    """What still keeps the host from using us."""
    yield from (f"{hindrance}." for hindrance in hindrances(draft, host))
    for off in switches.turned_off(draft, host):
        yield f"{off}. {'Change it there' if is_personal(off.file) else '`--enable-hooks` changes that'}."
    if not shutil.which(NAME):
        yield f"`{NAME}` is not on your PATH, and {host.title} must find it there."

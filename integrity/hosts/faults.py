"""What keeps an installed host's hooks from working."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from integrity.hosts import hooks, peer, plugin, setup, switches
from integrity.hosts.catalog import NAME, Hooks, Host
from integrity.hosts.commands import Owner
from integrity.hosts.draft import Draft, is_personal
from integrity.hosts.settings import Settings
from memory.recall.text import echo
from memory.store.encoding import Damaged


class Cure(Enum):
    INSTALL = auto()
    ENABLE = auto()
    SET_ASIDE = auto()
    BY_HAND = auto()


class Fault(NamedTuple):
    cause: str
    cure: Cure = Cure.INSTALL
    file: str = ""  # The one to set aside.


def faults_of(draft: Draft, host: Host) -> Iterator[Fault]:
    unusable = setup.unparsable(draft, host)
    if host.hooks and host.hooks.file not in unusable:
        try:
            yield from _hook_faults(draft, host, host.hooks, skip=set(unusable))
        except Damaged as error:
            unusable[host.hooks.file] = str(error)
    for name, cause in unusable.items():
        yield Fault(f"{name} cannot be used, as {cause}", Cure.SET_ASIDE, name)
    for hindrance in setup.hindrances(draft, host):
        yield Fault(hindrance, Cure.BY_HAND)
    if host.plugin and not plugin.is_current(draft, host.plugin):
        state = "outdated" if plugin.is_installed(draft, host.plugin) else "missing"
        is_foreign = state == "missing" and draft.exists(host.plugin)
        yield Fault(f"{state}: {host.plugin}", Cure.SET_ASIDE if is_foreign else Cure.INSTALL, host.plugin)
    for name, _ in peer.plugins(draft, host):
        cure = Cure.BY_HAND if is_personal(name) else Cure.INSTALL
        yield Fault(f"doubled by the peer's plugin, which {name} enables", cure)
    for off in switches.turned_off(draft, host):
        yield Fault(str(off), Cure.BY_HAND if is_personal(off.file) else Cure.ENABLE)


def needs_the_path(draft: Draft, host: Host) -> bool:
    """False where a person has given the hooks another way to start us."""
    try:
        return not (
            host.hooks and hooks.owned(Settings(draft, host, host.hooks.file), host.hooks, Owner.CUSTOM)
        )
    except Damaged:
        return True


def _hook_faults(draft: Draft, host: Host, wanted: Hooks, *, skip: set[str]) -> Iterator[Fault]:
    settings = Settings(draft, host, wanted.file)
    lacking = {hook.event for hook in hooks.missing(settings, wanted)}
    extra = {handler.event for handler in hooks.surplus(settings, wanted)}
    for event in lacking:
        settings.container(list, wanted.section, event)  # Or `install` could not add to it.
    states = {"missing": lacking - extra, "outdated": lacking & extra, "doubled": extra - lacking}
    for state, events in states.items():
        if events:
            yield Fault(f"{state} in {wanted.file}: {echo(', '.join(sorted(events)))}")
    for name in (name for name in wanted.other_files if name not in skip and NAME in draft.peek(name)):
        with suppress(Damaged):
            if hooks.owned(Settings(draft, host, name), wanted, Owner.OURS, Owner.PEER):
                yield Fault(f"doubled in {name}")

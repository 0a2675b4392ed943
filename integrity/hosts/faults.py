"""What keeps an installed host's hooks from working."""

from collections.abc import Iterator
from typing import NamedTuple

from integrity.hosts import hooks, peer, plugin, setup, switches
from integrity.hosts.catalog import NAME, Hooks, Host
from integrity.hosts.commands import Owner
from integrity.hosts.draft import Draft
from integrity.hosts.settings import Settings
from memory.store.encoding import Damaged


class Fault(NamedTuple):
    file: str
    cause: str
    is_unparsable: bool = False
    is_switch: bool = False

    @property
    def is_personal(self) -> bool:
        """It lies in the person's own settings, which `install` does not touch."""
        return self.file.startswith("~")


def faults_of(draft: Draft, host: Host) -> Iterator[Fault]:
    unparsable = setup.unparsable(draft, host)
    for name, cause in unparsable.items():
        yield Fault(name, f"{name} cannot be used: {cause}", is_unparsable=True)
    if host.hooks and host.hooks.file not in unparsable:
        try:
            yield from _hook_faults(draft, host, host.hooks, skip=set(unparsable))
        except Damaged as error:
            yield Fault(host.hooks.file, f"{host.hooks.file} cannot be used: {error}", is_unparsable=True)
    if host.plugin and not plugin.is_current(draft, host.plugin):
        state = "outdated" if plugin.is_installed(draft, host.plugin) else "missing"
        yield Fault(host.plugin, f"the plugin {host.plugin} is {state}")
    for name, _ in peer.plugins(draft, host):
        yield Fault(name, f"{name} enables the peer's plugin, which doubles the hooks")
    for off in switches.turned_off(draft, host):
        yield Fault(off.file, str(off), is_switch=True)


def needs_the_path(draft: Draft, host: Host) -> bool:
    """Whether it starts us by our bare name."""
    try:
        return not host.hooks or not hooks.owned(
            Settings(draft, host, host.hooks.file), host.hooks, Owner.CUSTOM
        )
    except Damaged:
        return True


def _hook_faults(draft: Draft, host: Host, wanted: Hooks, *, skip: set[str]) -> Iterator[Fault]:
    settings = Settings(draft, host, wanted.file)
    surplus = hooks.surplus(settings, wanted)
    lacking = {hook.event for hook in hooks.missing(settings, wanted)}
    extra = {handler.event for handler in surplus}
    states = {"missing": lacking - extra, "outdated": lacking & extra, "doubled": extra - lacking}
    for state, events in states.items():
        if events:
            yield Fault(wanted.file, f"{state} in {wanted.file}: {', '.join(sorted(events))}")
    for name in (name for name in wanted.other_files if name not in skip and NAME in draft.peek(name)):
        if hooks.owned(Settings(draft, host, name), wanted, Owner.OURS, Owner.PEER):
            yield Fault(name, f"{name} doubles the hooks")

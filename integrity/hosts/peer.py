"""The peer's set-up in a host. Beside ours, it would have every record said twice."""

from contextlib import suppress
from typing import NamedTuple

from integrity.hosts.catalog import NAME, Host
from integrity.hosts.commands import mentions_the_peer
from integrity.hosts.draft import Draft, as_placed, is_personal
from integrity.hosts.settings import Settings
from memory.recall.text import echo
from memory.store.encoding import Damaged

# Where a host lists its plugins. The first file that names a plugin decides.
_PLUGINS = {
    "claude": (
        "enabledPlugins",
        (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
    ),
    "codex": ("plugins", (".codex/config.toml", "~/.codex/config.toml")),
}


class Plugin(NamedTuple):
    file: str
    keys: tuple[str, ...]  # Of the flag that enables it.


def files_that_call_it(draft: Draft, host: Host) -> list[str]:
    return [name for name in host.files if mentions_the_peer(draft.peek(name))]


def plugins(draft: Draft, host: Host) -> list[Plugin]:
    """Those that are enabled."""
    section, names = _PLUGINS.get(host.id, ("", ()))
    decided: dict[str, Plugin | None] = {}
    for name in (name for name in map(as_placed, names) if f"{NAME}@" in draft.peek(name)):
        with suppress(Damaged):
            for key, value in Settings(draft, host, name).container(dict, section).items():
                if key.startswith(f"{NAME}@"):
                    is_table = isinstance(value, dict)
                    keys = (section, key, "enabled") if is_table else (section, key)
                    is_on = value.get("enabled", True) if is_table else value
                    decided.setdefault(key, Plugin(name, keys) if is_on else None)
    return [plugin for plugin in decided.values() if plugin]


def retire(draft: Draft, host: Host) -> None:
    """Turn off its plugin where the project enables it, and say what only the person can remove."""
    for name, keys in plugins(draft, host):
        if is_personal(name):
            draft.notes.append(f"{name} enables the peer's plugin {echo(keys[1])}. Turn it off there.")
            continue
        with draft.editing(name):
            Settings(draft, host, name).put(keys, False)
            draft.notes.append(f"The peer's plugin {echo(keys[1])} is turned off in {name}.")
    for name in files_that_call_it(draft, host):
        if name not in draft.left_alone:
            draft.notes.append(f"{name} still names a command of the peer. Remove it if nothing needs it.")

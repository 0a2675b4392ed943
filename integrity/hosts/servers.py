"""The MCP entry."""

from typing import Any

from integrity.hosts.catalog import NAME, Host
from integrity.hosts.commands import Owner, line_of, owner_of
from integrity.hosts.draft import Draft
from integrity.hosts.settings import Settings
from memory.recall.text import echo
from memory.store.encoding import Damaged


def owner(settings: Settings) -> Owner | None:
    """Whose the entry with our name is, if there is one."""
    entry = settings.get(settings.host.server.section, NAME)
    return None if entry is None else owner_of(line_of(entry))


def install(draft: Draft, host: Host) -> None:
    name, section = draft.choose(host.server.files), host.server.section
    with draft.editing(name):
        settings = Settings(draft, host, name)
        entries = dict(settings.container(dict, section))
        whose = owner(settings)
        if whose is None:
            settings.put((section, NAME), host.server.entry)
        elif whose in (Owner.OURS, Owner.PEER):
            _complete(settings, takes_over=whose is Owner.PEER)
        else:
            draft.notes.append(f"{name} has a `{NAME}` server that was set up by hand. It stays as it is.")
        for key, entry in entries.items():
            if owner_of(line_of(entry)) is Owner.PEER:
                draft.notes.append(f"The peer's server leaves {name}: {echo(line_of(entry), 400)}")
                if key != NAME:
                    settings.remove((section, key))


def uninstall(draft: Draft, host: Host) -> None:
    for name in filter(draft.exists, host.server.files):
        with draft.editing(name):
            settings = Settings(draft, host, name)
            if owner(settings) is Owner.OURS:
                settings.remove((host.server.section, NAME))
                settings.remove_required()


def is_installed(draft: Draft, host: Host) -> bool:
    try:
        names = (name for name in host.server.files if NAME in draft.peek(name))
        return any(owner(Settings(draft, host, name)) in (Owner.OURS, Owner.CUSTOM) for name in names)
    except Damaged:
        return False


def _complete(settings: Settings, *, takes_over: bool) -> None:
    """What the person has added to the entry, such as variables, stays."""
    keys = (settings.host.server.section, NAME)
    for key, wanted in settings.host.server.entry.items():
        present: Any = settings.get(*keys, key)
        if key == "env" and present is not None:
            for variable in (name for name in wanted if name not in settings.container(dict, *keys, key)):
                settings.put((*keys, key, variable), wanted[variable])
        elif key == "env_vars" and present is not None:
            if missing := [name for name in wanted if name not in settings.container(list, *keys, key)]:
                settings.put((*keys, key), [*present, *missing])
        elif present is None or (takes_over and present != wanted):
            settings.put((*keys, key), wanted)

"""Command hooks."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from integrity.hosts.catalog import NAME, Hook, Hooks, Host
from integrity.hosts.commands import Owner, hook_command, line_of, owner_of, verb_of
from integrity.hosts.draft import Draft
from integrity.hosts.json_text import Keys
from integrity.hosts.settings import Settings
from memory.recall.text import echo
from memory.store.encoding import Json

# The map at a start may have to wait for a first sync.
_SECONDS = {"session-start": 30, "subagent-start": 30}
_USUAL_SECONDS = 20


class Handler(NamedTuple):
    keys: Keys  # Of the handler, or of its group if it is alone there.
    event: str
    matcher: object
    command: str
    owner: Owner


def install(draft: Draft, host: Host, hooks: Hooks) -> None:
    with draft.editing(hooks.file):
        settings = Settings(draft, host, hooks.file)
        for hook in missing(settings, hooks):
            place = len(settings.container(list, hooks.section, hook.event))
            settings.put((hooks.section, hook.event, place), _entry(host, hooks, hook))
        _note_the_peers(draft, _remove(settings, lambda: surplus(settings, hooks)), hooks.file)
    if hooks.file not in draft.left_alone:
        _clear_other_files(draft, host, hooks, Owner.OURS, Owner.PEER)


def uninstall(draft: Draft, host: Host, hooks: Hooks) -> None:
    with draft.editing(hooks.file):
        settings = Settings(draft, host, hooks.file)
        if _remove(settings, lambda: owned(settings, hooks, Owner.OURS)):
            settings.remove_required()
    _clear_other_files(draft, host, hooks, Owner.OURS)


def missing(settings: Settings, hooks: Hooks) -> list[Hook]:
    present = owned(settings, hooks, Owner.OURS, Owner.CUSTOM)
    return [hook for hook in hooks.each if not _serving(settings.host, hook, present)]


def surplus(settings: Settings, hooks: Hooks) -> list[Handler]:
    """The peer's handlers, and those of ours that are outdated or doubled."""
    present = owned(settings, hooks, Owner.OURS, Owner.CUSTOM, Owner.PEER)
    needed = [_serving(settings.host, hook, present) for hook in hooks.each]
    return [each for each in present if each not in needed and each.owner is not Owner.CUSTOM]


def owned(settings: Settings, hooks: Hooks, *owners: Owner) -> list[Handler]:
    return [handler for handler in _handlers(settings, hooks) if handler.owner in owners]


def _handlers(settings: Settings, hooks: Hooks) -> Iterator[Handler]:
    for event, entries in settings.container(dict, hooks.section).items():
        for place, entry in enumerate(entries if isinstance(entries, list) else []):
            if not isinstance(entry, dict):
                continue
            group = entry["hooks"] if isinstance(entry.get("hooks"), list) else [entry]
            for inner, handler in enumerate(group):
                within: Keys = ("hooks", inner) if len(group) > 1 else ()
                keys = (hooks.section, event, place, *within)
                command = line_of(handler)
                yield Handler(keys, event, entry.get("matcher") or "", command, owner_of(command))


def _serving(host: Host, hook: Hook, handlers: list[Handler]) -> Handler | None:
    """The one that does this hook's work. A timeout that a person changed is no reason to replace it."""
    here = [each for each in handlers if each.event == hook.event]
    custom = [each for each in here if each.owner is Owner.CUSTOM and verb_of(each.command) == hook.verb]
    wanted = (hook_command(hook.verb, host.id), hook.matcher)
    return next(iter(custom or [each for each in here if (each.command, each.matcher) == wanted]), None)


def _entry(host: Host, hooks: Hooks, hook: Hook) -> Json:
    handler: Json = {"type": "command"} if hooks.typed else {}
    handler["command"] = hook_command(hook.verb, host.id)
    handler["timeout"] = _SECONDS.get(hook.verb, _USUAL_SECONDS) * hooks.ticks_per_second
    matcher = {"matcher": hook.matcher} if hook.matcher else {}
    return handler | matcher if hook.event in hooks.flat else matcher | {"hooks": [handler]}


def _remove(settings: Settings, find: Callable[[], list[Handler]]) -> list[Handler]:
    """One at a time, because each removal changes the keys of the others."""
    removed = find()
    while left := find():
        settings.remove(left[-1].keys)
    return removed


def _clear_other_files(draft: Draft, host: Host, hooks: Hooks, *owners: Owner) -> None:
    for name in (name for name in hooks.other_files if NAME in draft.peek(name)):
        with draft.editing(name):
            settings = Settings(draft, host, name)
            _note_the_peers(draft, _remove(settings, partial(owned, settings, hooks, *owners)), name)


def _note_the_peers(draft: Draft, removed: list[Handler], name: str) -> None:
    commands = dict.fromkeys(handler.command for handler in removed if handler.owner is Owner.PEER)
    draft.notes += [f"The peer's hook leaves {name}: {echo(command, 400)}" for command in commands]

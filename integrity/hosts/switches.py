"""Settings that turn a host's hooks off."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from integrity.hosts.catalog import Host, Switch
from integrity.hosts.commands import mentions_us
from integrity.hosts.draft import Draft, as_placed, is_personal
from integrity.hosts.settings import Settings
from memory.store.encoding import Damaged


class Off(NamedTuple):
    file: str
    keys: tuple[str, ...]
    cure: Any  # The value that turns ours on.

    def __str__(self) -> str:
        return f"`{'.'.join(self.keys)}` in {self.file} turns the hooks off"


def turned_off(draft: Draft, host: Host) -> list[Off]:
    return [off for switch in host.switches for off in _turned_off(draft, host, switch)]


def turn_on(draft: Draft, host: Host) -> None:
    for switch in host.switches:
        for name in (name for name in switch.files if not is_personal(name)):
            for off in _turned_off(draft, host, switch._replace(files=(name,))):
                with draft.editing(name):
                    Settings(draft, host, name).put(off.keys, off.cure)


def _turned_off(draft: Draft, host: Host, switch: Switch) -> Iterator[Off]:
    for name in (name for name in map(as_placed, switch.files) if switch.keys[-1] in draft.peek(name)):
        with suppress(Damaged):
            value = Settings(draft, host, name).get(*switch.keys)
            # Gemini also has a list of single hooks that are off.
            if isinstance(value, list) and mentions_us(str(value)):
                yield Off(name, switch.keys, [each for each in value if not mentions_us(str(each))])
            if isinstance(value, bool):
                if value != switch.on:
                    yield Off(name, switch.keys, switch.on)
                return

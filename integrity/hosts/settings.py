"""One of a host's JSON or TOML files, read and changed by key."""

import json
from typing import Any, TypeVar

from integrity.hosts import json_text, toml_text
from integrity.hosts.catalog import Host
from integrity.hosts.draft import Draft
from integrity.hosts.json_text import Keys
from memory.store.encoding import Damaged

Container = TypeVar("Container", dict[str, Any], list[Any])


class Settings:
    """Everything here raises Damaged for a file that does not parse, or has another shape."""

    def __init__(self, draft: Draft, host: Host, name: str) -> None:
        self.file = draft.file(name)
        self.host = host
        self.is_toml = name.endswith(".toml")
        self._syntax = toml_text if self.is_toml else json_text
        self._required = host.required.get(name, {})
        self._preamble = host.preambles.get(name, {})
        self._load()

    def get(self, *keys: str) -> Any:
        return self.container(dict, *keys[:-1]).get(keys[-1])

    def container(self, kind: type[Container], *keys: str) -> Container:
        """The object or the list at these keys; an empty one if there is none."""
        value = self.container(dict, *keys[:-1]).get(keys[-1], kind()) if keys else self._values
        if not isinstance(value, kind):
            what = f"`{'.'.join(keys)}`" if keys else "its top level"
            raise Damaged(f"{what} is not {'an object' if kind is dict else 'a list'}")
        return value

    def put(self, keys: Keys, value: Any) -> None:
        for key, needed in (self._required | (self._preamble if self.file.text is None else {})).items():
            if key not in self._values:
                before, _, after = json_text.put(self.file.text, (key,), needed).rpartition(f'"{key}":')
                self.file.text = before + _our_spelling(key) + after
        self.file.text = self._syntax.put(self.file.text, keys, value)
        self._load()

    def remove(self, keys: Keys) -> None:
        self.file.text = self._syntax.remove(self.file.text or "", keys)
        self._load()

    def remove_required(self) -> None:
        """Take out what `put` added for the host, unless it heads a file that a person has since filled."""
        for key in self._required | self._preamble:
            is_needed = len(self._values) > 1 and next(iter(self._values)) == key
            if key in self._values and not is_needed and _our_spelling(key) in (self.file.text or ""):
                self.remove((key,))

    @property
    def hindrance(self) -> str:
        """What we can keep, but the host cannot read."""
        text = self.file.text or ""
        if not (self.is_toml or self.host.reads_comments) and json_text.without_comments(text) != text:
            return "comments"
        if self.file.mark and not (self.is_toml or self.host.reads_byte_order_mark):
            return "byte order mark"
        return ""

    def _load(self) -> None:
        text = self.file.text or ""
        self._values = (
            toml_text.loads(text)
            if self.is_toml
            else json_text.loads(text, trailing_commas=self.host.reads_trailing_commas)
        )


def _our_spelling(key: str) -> str:
    """The space tells a key that we added from the same key written by a person."""
    return f"{json.dumps(key)} :"

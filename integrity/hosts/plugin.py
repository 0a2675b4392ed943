"""The plugin that stands in for hooks on OpenCode. The whole file is ours."""

from pathlib import Path

from integrity.hosts.draft import Draft, newline_of
from memory.store.encoding import Damaged

_SIGN = "// Written by `sidegraph install opencode`"


def install(draft: Draft, name: str) -> None:
    with draft.editing(name):
        file = draft.file(name)
        if file.text and not is_installed(draft, name):
            raise Damaged("it is a plugin that Sidegraph did not write")
        file.text = _source().replace("\n", newline_of(file.text or ""))


def uninstall(draft: Draft, name: str) -> None:
    with draft.editing(name):
        if is_installed(draft, name):
            draft.file(name).text = None


def is_installed(draft: Draft, name: str) -> bool:
    return _SIGN in draft.peek(name)


def is_current(draft: Draft, name: str) -> bool:
    return draft.peek(name).splitlines() == _source().splitlines()


def _source() -> str:
    return Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")

"""A project's files with changes that are not saved yet. They can be shown as a diff, or written."""

import codecs
import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from memory import system
from memory.store.encoding import Damaged, read_bytes

_LARGEST = 16 * 2**20
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_MOVABLE = {
    "~/.claude/": ("CLAUDE_CONFIG_DIR", ""),
    "~/.codex/": ("CODEX_HOME", ""),
    "~/.gemini/": ("GEMINI_CLI_HOME", ".gemini/"),
}


@dataclass
class File:
    name: str
    path: Path  # With links followed, so that two names for one file share its changes.
    before: str | None = None  # None: there is no such file.
    text: str | None = None
    mark: bytes = b""

    @property
    def encoding(self) -> str:
        return _MARKS.get(self.mark, "utf-8")

    def load(self) -> None:
        if os.path.lexists(self.path):
            content = read_bytes(self.path, _LARGEST)
            self.mark = next(filter(content.startswith, _MARKS), b"")
            try:
                # Bytes of another code page pass through unchanged.
                self.before = content[len(self.mark) :].decode(self.encoding, "surrogateescape")
            except UnicodeDecodeError:
                raise Damaged(f"it is not valid {self.encoding.upper()}") from None
            if "\0" in self.before:
                raise Damaged("it is not UTF-8 text")
            self.text = self.before

    def diff(self) -> str:
        from difflib import unified_diff

        old, new = ((text or "").splitlines() for text in (self.before, self.text))
        source = "/dev/null" if self.before is None else f"a/{self.name}"
        target = "/dev/null" if self.text is None else f"b/{self.name}"
        return "\n".join(unified_diff(old, new, source, target, lineterm=""))


class Draft:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.left_alone: dict[str, str] = {}  # {name: cause}
        self.notes: list[str] = []
        self._files: dict[str, File] = {}

    def path(self, name: str) -> Path:
        return Path(os.path.realpath(self.root / _expanded(name)))

    def file(self, name: str) -> File:
        """Raises Damaged if it cannot be read."""
        if name not in self._files:
            file = File(name, self.path(name))
            if same := next((other for other in self._files.values() if other.path == file.path), None):
                return same
            file.load()
            self._files[name] = file
        return self._files[name]

    def peek(self, name: str) -> str:
        """The text, or nothing if it is missing or cannot be read."""
        with suppress(Damaged):
            if name in self._files or self.exists(name):
                return self.file(name).text or ""
        return ""

    def exists(self, name: str) -> bool:
        return os.path.lexists(self.root / _expanded(name))

    def choose(self, names: tuple[str, ...]) -> str:
        return next(filter(self.exists, names), names[-1])

    @contextmanager
    def editing(self, name: str) -> Iterator[None]:
        """If the file turns out to be unusable, it is named and keeps no change at all."""
        notes = len(self.notes)
        try:
            yield
            file = self.file(name)
            if file.text != file.before and not self._holds(file.path):
                raise Damaged("a link takes it outside the project's files")
        except Damaged as error:
            self.left_alone.setdefault(name, str(error))
        if name in self.left_alone:
            del self.notes[notes:]
            with suppress(Damaged):
                self.file(name).text = self.file(name).before

    def changed(self) -> list[File]:
        return [
            file
            for file in self._files.values()
            if file.text != file.before and file.name not in self.left_alone
        ]

    def save(self) -> None:
        for file in self.changed():
            try:
                if file.text is None:
                    self._remove(file)
                else:
                    _replace(file.path, file.mark + file.text.encode(file.encoding, "surrogateescape"))
            except OSError as error:
                self.left_alone[file.name] = f"it cannot be written ({error.strerror})"

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root) and ".git" not in path.relative_to(self.root).parts

    def _remove(self, file: File) -> None:
        file.path.unlink()
        with suppress(OSError):
            for folder in Path(file.name).parents[:-1]:
                (self.root / folder).rmdir()


def is_personal(name: str) -> bool:
    """Settings in a person's home are read, and never changed."""
    return name.startswith(("~", "$"))


def as_placed(name: str) -> str:
    """The name of a host's file, given the variables by which a person moves the host's own folder."""
    for usual, (variable, within) in _MOVABLE.items():
        if name.startswith(usual) and os.environ.get(variable):
            return f"${variable}/{within}{name.removeprefix(usual)}"
    return name


def _expanded(name: str) -> str:
    """Unlike `Path.expanduser`, this never raises."""
    return os.path.expanduser(os.path.expandvars(name)) if is_personal(name) else name  # noqa: PTH111


def newline_of(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def _replace(path: Path, content: bytes) -> None:
    """A host that reads the file meanwhile sees the old text or the new, never half of it."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    system.replace_file(path, content, mode=mode, durable=True)
    system.flush_folder(path.parent)

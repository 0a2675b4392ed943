"""A repository's refresh hooks: whether they would run, installing them, and taking them out."""

import os
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path

from integrity.git_hooks import block
from integrity.git_hooks.block import LeftAlone
from integrity.git_hooks.helper import Helper
from memory import system
from memory.git import settings
from memory.git.discovery import read
from memory.git.layout import Layout
from memory.store.layout import Project

NAMES = ("post-commit", "post-merge", "post-checkout")


@dataclass
class Report:
    done: list[str] = field(default_factory=list)  # The names of the hooks that are as was asked.
    left_alone: dict[Path, str] = field(default_factory=dict)  # With the cause, as a clause.


class Hooks:
    def __init__(self, layout: Layout, config: dict[str, str]) -> None:
        self._layout = layout
        self._own_folder = layout.common_dir / "hooks"
        chosen = config.get(settings.HOOKS_PATH)
        # Where git looks. A relative `core.hooksPath` is from the top of the checkout.
        self._folder = layout.top / os.path.expanduser(chosen) if chosen else self._own_folder  # noqa: PTH111
        self.is_declined = settings.switch(config, settings.REFRESH) is False
        self.helper = Helper(layout)

    def fault(self, project: Project) -> str:
        """Why git would not have this project refreshed, as a clause. Empty if it would."""
        hooks = {name: self._as_git_runs(name) for name in NAMES}
        indirect = {name: hook for name, hook in hooks.items() if not block.calls_refresh(hook)}
        if silent := [name for name, hook in indirect.items() if not block.calls_helper(hook)]:
            return f"there is no call in {', '.join(silent)}"
        return self.helper.fault(project) if indirect else ""

    def other_tools(self) -> list[str]:
        return sorted({tool for name in NAMES for tool in block.other_tools(self._as_git_runs(name))})

    def install(self, project: Project) -> Report:
        """Raises OSError if the helper cannot be written."""
        report = Report()
        with system.locked(self._layout.common_dir):
            self.helper.folder.mkdir(exist_ok=True)
            for file, content in self.helper.files(project).items():
                _put(file, content, 0o755 if content.startswith(b"#!") else 0o644)
            for name in NAMES:
                try:
                    self._install(name)
                    report.done.append(name)
                except (LeftAlone, OSError) as error:
                    report.left_alone[self._editable(name)] = _cause(error)
        settings.unset(self._layout.top, settings.REFRESH)
        return report

    def decline(self) -> None:
        settings.set_switch(self._layout.top, settings.REFRESH, False)

    def remove(self) -> Report:
        """Take out the blocks, the helper and the recorded choice. A call that is left does nothing."""
        report = Report()
        with system.locked(self._layout.common_dir):
            # The block may date from before `core.hooksPath` was set, and pre-commit renames what it finds.
            files = [self._own_folder / (name + ending) for name in NAMES for ending in ("", ".legacy")]
            for file in dict.fromkeys([*files, *map(self._editable, NAMES)]):
                try:
                    if self._remove(file):
                        report.done.append(file.name)
                except (LeftAlone, OSError) as error:
                    report.left_alone[file] = _cause(error)
            if self.helper.folder.exists():
                shutil.rmtree(self.helper.folder)
        settings.unset(self._layout.top, settings.REFRESH)
        return report

    def _editable(self, name: str) -> Path:
        """Husky generates `.husky/_/NAME`, which runs the project's own `.husky/NAME`."""
        is_husky = self._folder.parts[-2:] == (".husky", "_")
        return (self._folder.parent if is_husky else self._folder) / name

    def _as_git_runs(self, name: str) -> bytes:
        if not os.access(self._folder / name, os.X_OK):
            return b""
        files = {self._folder / name, self._editable(name)}
        return b"\n".join(read(str(file)) for file in files)

    def _install(self, name: str) -> None:
        file, running = self._folder / name, self._as_git_runs(name)
        is_called = block.calls_helper(running) or block.calls_refresh(running)
        if is_called and not block.has_marker(running):
            return
        try:
            self._check_is_ours_to_change(file)
        except LeftAlone:
            if is_called:
                return
            raise
        if not file.exists():
            self._own_folder.mkdir(exist_ok=True)
            _put(file, block.new_hook(), 0o755)
        elif not os.access(file, os.X_OK):
            raise LeftAlone("it is not executable, so git does not run it")
        else:
            _put(file, block.with_block(file.read_bytes()), stat.S_IMODE(file.stat().st_mode))

    def _remove(self, file: Path) -> bool:
        hook = read(str(file))
        if not block.has_marker(hook):
            return False
        self._check_is_ours_to_change(file)
        if (rest := block.without_block(hook)) is None:
            file.unlink()
        else:
            _put(file, rest, stat.S_IMODE(file.stat().st_mode))
        return True

    def _check_is_ours_to_change(self, file: Path) -> None:
        """A hooks manager regenerates its folder, and a link leads to files that are tracked or shared."""
        if os.path.realpath(file.parent) != os.path.realpath(self._own_folder):
            raise LeftAlone("core.hooksPath names its folder")
        if self._own_folder.is_symlink():
            raise LeftAlone("its folder is a symbolic link")
        if file.is_symlink():
            raise LeftAlone("it is a symbolic link")
        if file.exists() and not file.is_file():
            raise LeftAlone("it is not a file")


def _cause(error: LeftAlone | OSError) -> str:
    return f"it cannot be changed ({error.strerror})" if isinstance(error, OSError) else str(error)


def _put(file: Path, content: bytes, mode: int) -> None:
    """By renaming, because a shell may be reading the file. One that is right already is not touched."""
    if read(str(file)) != content:
        system.replace_file(file, content, mode=mode)

"""The script that the hooks call, and what it needs. All of it is one folder of the shared git directory."""

import json
import os
import sys
from pathlib import Path

from memory.git.discovery import first_line, read
from memory.git.layout import Layout
from memory.store.layout import DEFAULT_NAME, Project

FOLDER = "sidegraph-refresh"
SCRIPT_PATH = f"{FOLDER}/run"
# -E and -P keep the project's own `integrity` or `memory` package from standing in for ours.
PYTHON_OPTIONS = ("-E", "-P")

_SCRIPT = f"""\
#!/bin/sh
# Starts Sidegraph's refresh in the background. `sidegraph init --hooks` writes this file.

# Only post-checkout has three arguments. Restoring a file, or a switch on one commit, needs no refresh.
if [ $# -eq 3 ] && {{ [ "$3" != 1 ] || [ "$1" = "$2" ]; }}; then exit 0; fi

IFS= read -r python <"${{0%/*}}/python" && [ -x "$python" ] || exit 0
nohup "$python" {" ".join(PYTHON_OPTIONS)} -m integrity.git_hooks.job </dev/null >/dev/null 2>&1 &
"""


class Helper:
    def __init__(self, layout: Layout) -> None:
        self._top = layout.top
        self.folder = layout.common_dir / FOLDER
        self.log = self.folder / "refresh.log"
        self._script = layout.common_dir / SCRIPT_PATH
        # Editors and git clients run hooks without the PATH on which Sidegraph is found.
        self._python = self.folder / "python"
        self._stores = self.folder / "stores.json"

    def files(self, project: Project) -> dict[Path, bytes]:
        """What to write, for it to refresh this project as well as those that it knows."""
        stores = sorted(self._places() | {self._place_of(project)})
        return {
            self._stores: json.dumps(stores).encode() + b"\n",
            self._python: os.fsencode(sys.executable) + b"\n",
            self._script: _SCRIPT.encode(),
        }

    def fault(self, project: Project) -> str:
        """Why a call would not refresh this project, as a clause. Empty if it would."""
        if not self._script.is_file():
            return "their helper is missing"
        if read(str(self._script)) != _SCRIPT.encode():
            return "their helper is damaged or out of date"
        if not os.access(first_line(str(self._python)), os.X_OK):
            return "the installation of Sidegraph that they run is gone"
        return "" if self._place_of(project) in self._places() else "they do not know of this store"

    def projects(self) -> list[Project]:
        """The stores to refresh in this checkout. Its branch may lack some."""
        projects = (
            Project(self._top / root, self._top / root / store) for root, store in sorted(self._places())
        )
        return [project for project in projects if project.root.is_dir() and project.store.is_dir()]

    def _places(self) -> set[tuple[str, str]]:
        try:
            listed = {(str(root), str(store)) for root, store in json.loads(read(str(self._stores)))}
        except (TypeError, ValueError):
            listed = set()
        return listed | {(".", DEFAULT_NAME)}

    def _place_of(self, project: Project) -> tuple[str, str]:
        """Relative where it can be, so that it holds in every worktree."""
        root, store = project.root, Path(os.path.normpath(project.store))
        name = store.relative_to(root) if store.is_relative_to(root) else store
        return root.relative_to(self._top).as_posix(), name.as_posix()

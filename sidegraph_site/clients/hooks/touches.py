"""What a tool call does to which files, whatever the host calls its tools and their arguments."""

from __future__ import annotations

import sys

from memory import limits
from sidegraph_site.clients.hooks.dialects import text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidegraph_site.clients.hooks.dialects import Json

LAST_LINE = sys.maxsize

_READS = ("read", "read_file", "view_file", "notebookread", "grep")
_EDITS = (
    *("edit", "multiedit", "notebookedit", "replace", "strreplace", "write", "write_file", "create_file"),
    *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
    *("replace_file_content", "multi_replace_file_content", "write_to_file", "delete"),
)
_PATCHES = ("apply_patch", "applypatch", "patch")
_SHELLS = ("bash", "shell", "run_shell_command", "run_in_terminal", "run_command", "exec_command")

_PATH = (
    *("file_path", "filePath", "notebook_path", "absolute_path", "target_file"),
    *("AbsolutePath", "TargetFile", "path"),
)
_OLD = ("old_string", "oldString", "TargetContent")
_NEW = ("new_string", "newString", "ReplacementContent")
_CONTENT = ("content", "contents", "CodeContent")
_SEVERAL = ("edits", "replacements", "ReplacementChunks")


class Touch:
    """With none of `lines`, `changes` and `content`, it is about the whole file."""

    def __init__(
        self,
        path: str,
        *,
        edits: bool = False,
        lines: list[tuple[int, int]] | None = None,
        must_exist: bool = False,
    ) -> None:
        self.path = path  # As the tool has it.
        self.edits = edits
        self.must_exist = must_exist or not edits  # Any word of a command could be a file's name.
        self.lines = lines  # Each range's first and last, from 1. A negative first counts from the end.
        self.changes: list[Change] = []
        self.content: str | None = None  # What the file is overwritten with.


class Change:
    def __init__(self, old: str, new: str, *, after: list[str] | None = None) -> None:
        self.old, self.new = old, new
        # Only a patch's hunk has this: the `@@` lines that lead to it from the hunk before.
        self.after = after


def touches_of(tool: str, arguments: Json) -> list[Touch]:
    tool = tool.lower()
    found: list[Touch] = []
    if tool in _READS and (path := text_in(arguments, *_PATH)):
        found = [Touch(path, lines=None if tool == "grep" else _line_range(arguments))]
    elif tool in _EDITS:
        found = _edits(arguments)
    elif tool in _PATCHES or tool in _SHELLS:
        found = _in_command(arguments, is_patch=tool in _PATCHES)
    return [touch for touch in found[: limits.SEEDS] if _could_be_path(touch.path)]


def _could_be_path(text: str) -> bool:
    """`isprintable` would refuse real names too: those with a no-break space or a joiner."""
    return 0 < len(text) <= limits.NAME_CHARACTERS and not any(
        each < " " or "\ud800" <= each <= "\udfff" for each in text
    )


def _line_range(arguments: Json) -> list[tuple[int, int]]:
    first = _number(arguments, "offset", "start_line", "startLine", "StartLine")
    last, count = _number(arguments, "end_line", "endLine", "EndLine"), _number(arguments, "limit")
    if not (first or last or count):
        return []
    return [(first or 1, last or (max(first, 1) + count - 1 if count > 0 <= first else LAST_LINE))]


def _number(arguments: Json, *names: str) -> int:
    values = (str(arguments[name]) for name in names if name in arguments)
    return next(
        (int(value) for value in values if value.removeprefix("-").isdecimal() and len(value) < 10), 0
    )


def _edits(arguments: Json) -> list[Touch]:
    several = next((arguments[name] for name in _SEVERAL if isinstance(arguments.get(name), list)), None)
    touches: dict[str, Touch] = {}
    for edit in several[: limits.SEEDS] if several else [arguments]:
        if isinstance(edit, dict):
            path = text_in(edit, *_PATH) or text_in(arguments, *_PATH)
            touch = touches.setdefault(path, Touch(path, edits=True))
            if old := text_in(edit, *_OLD):
                touch.changes.append(Change(old, text_in(edit, *_NEW)))
            elif any(name in edit for name in _CONTENT):
                touch.content = text_in(edit, *_CONTENT)
    return list(touches.values())


def _in_command(arguments: Json, *, is_patch: bool) -> list[Touch]:
    from sidegraph_site.clients.hooks import patches, shell

    command = text_in(arguments, "command", "cmd", "CommandLine", "input", "patchText", "patch")
    if isinstance(words := arguments.get("command"), list):
        command = shell.script_of([str(word) for word in words])
    found = patches.touches_in(command) if is_patch else shell.touches_in(command)
    if folder := text_in(arguments, "workdir", "dir_path", "working_directory", "Cwd", "cwd"):
        shell.move_into(folder, found)
    return found

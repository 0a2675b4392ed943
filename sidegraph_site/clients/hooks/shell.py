"""The files that a shell command plainly names. Nothing is expanded, so `$FILE` and `*.py` name none."""

from __future__ import annotations

import os
import re

from sidegraph_site.clients.hooks import patches
from sidegraph_site.clients.hooks.touches import LAST_LINE, Touch

MOST_CHARACTERS = 20_000

_TOKEN = re.compile(
    r"""\#[^\n]*|\d*(?:<<<|<<-?|>>|>&|>\||[<>])|&>>?|&&|\|\||[|;&()\n]"""
    r"""|(?:[^\s|;&()<>'"\\]++|'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\.)++""",
    re.DOTALL,
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(\W)""", re.DOTALL)
# Quoted text is matched only to be passed over: `"1<<n"` opens no document.
_HERE_DOCUMENT = re.compile(r"""'[^']*+'|"(?!\$\()[^"]*+"|(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)""")
_SEPARATORS = ("&&", "||", "|", ";", "&", "(", ")", "\n")
_WRAPPERS = ("sudo", "env", "time", "command", "exec", "nice", "do", "then", "else", "if", "!", "{")
_SHELLS = ("sh", "bash", "zsh", "dash")
# These take a file's name and leave what is in it alone.
_NAME_ONLY = (
    *("echo", "printf", "ls", "stat", "test", "[", "wc", "du", "file", "chmod", "mkdir", "find", "which"),
    *("git add", "git commit", "git status", "git push", "git ls-files"),
)
_SEARCHES = ("grep", "egrep", "fgrep", "rg", "ag", "git grep")
_WRITERS = ("tee", "rm", "truncate", "git rm")


def touches_in(command: str, depth: int = 0) -> list[Touch]:
    script = _without_documents(command)[:MOST_CHARACTERS]
    touches: list[Touch] = []
    piped: list[Touch] = []
    folder, previous, outer = "", "", []
    for separator, words, targets in _commands(script):
        if separator == "(":
            outer.append(folder)
        elif separator == ")" and outer:
            folder = outer.pop()
        program, arguments = _program(words)
        found = [Touch(target, edits=True) for target in targets]
        if program == "popd" or (program, arguments) == ("cd", ["-"]):
            folder, previous = previous, folder
        elif program in ("cd", "pushd") and arguments:
            folder, previous = os.path.join(folder, os.path.expanduser(arguments[-1])), folder
        elif program in _SHELLS and depth < 2 and len(arguments) > 1 and arguments[-2].endswith("c"):
            found += touches_in(arguments[-1], depth + 1)
        elif program == "apply_patch":
            found += patches.touches_in(command[command.find(patches.OPENING) :])
        elif program not in _NAME_ONLY:
            lines = _line_ranges(program, arguments)
            if lines and separator == "|" and len(piped) == 1:
                piped[0].lines = lines
            edits = program in _WRITERS or (program in ("sed", "perl") and _is_in_place(arguments))
            paths = (word.partition("::")[0] for word in _operands(program, arguments))
            found += [Touch(path, edits=edits, lines=lines, must_exist=True) for path in paths]
        move_into(os.path.join(folder, _git_folder(words)), found)
        touches += found
        piped = found if program in ("cat", "nl") else []
    # A file that exists can have such a name: `routes/$id.tsx`.
    return [touch for touch in touches if touch.must_exist or not re.search(r"[$`*?]", touch.path)]


def move_into(folder: str, touches: list[Touch]) -> None:
    for touch in touches:
        touch.path = os.path.join(folder, os.path.expanduser(touch.path))


def script_of(words: list[str]) -> str:
    """A command that came as a list, such as `["bash", "-lc", "cat a.py"]`."""
    import shlex

    return words[-1] if words and os.path.basename(words[0]) in _SHELLS else shlex.join(words)


def _without_documents(command: str) -> str:
    """A here-document is text, whatever it looks like."""
    kept, end = [], ""
    for line in command.split("\n"):
        if not end:
            kept.append(line)
            found = _HERE_DOCUMENT.finditer(line[:MOST_CHARACTERS]) if "<<" in line else ()
            end = next((each[1] for each in found if each[1]), "")
        elif line.strip() == end:
            end = ""
    return "\n".join(kept).replace("\\\n", " ")


def _commands(script: str) -> list[tuple[str, list[str], list[str]]]:
    """Each simple command: the separator before it, its words, and the files that its output goes to."""
    commands: list[tuple[str, list[str], list[str]]] = [("", [], [])]
    redirection = ""
    for token in _TOKEN.findall(script):
        if token in _SEPARATORS:
            commands.append((token, [], []))
        elif token.lstrip("0123456789&").startswith(("<", ">")):
            redirection = token.lstrip("0123456789&")
        elif not token.startswith("#"):
            word = _QUOTING.sub(lambda found: found[1] or found[2] or found[3] or "", token)
            if redirection in ("", "<"):
                commands[-1][1].append(word)
            elif redirection in (">", ">>", ">|"):
                commands[-1][2].append(word)
            redirection = ""
    return commands


def _program(words: list[str]) -> tuple[str, list[str]]:
    first = next((n for n, word in enumerate(words) if word not in _WRAPPERS and "=" not in word), len(words))
    program, *arguments = words[first:] or [""]
    while program == "git" and arguments and arguments[0].startswith("-"):
        del arguments[: 2 if arguments[0] in ("-C", "-c") else 1]
    if program == "git" and arguments:
        return f"git {arguments[0]}", arguments[1:]
    return os.path.basename(program), arguments


def _git_folder(words: list[str]) -> str:
    return words[2] if words[:2] == ["git", "-C"] and words[2:] else ""


def _operands(program: str, arguments: list[str]) -> list[str]:
    words = [word for word in arguments if word and not word.startswith("-")]
    # The first is the pattern or the script, even if a file has that name.
    is_in_option = any(re.match(r"--(regexp|expression|file)=|-e\W", word) for word in arguments)
    return words[1:] if program in (*_SEARCHES, "sed", "awk") and not is_in_option else words


def _is_in_place(arguments: list[str]) -> bool:
    return any(re.match(r"-[Enrp0]*i|--in-place", word) for word in arguments)


def _line_ranges(program: str, arguments: list[str]) -> list[tuple[int, int]]:
    options = " ".join(arguments)
    if program == "sed":
        ranges = re.findall(r"(?<![^\s;])(\d{1,9})(?:,(\+?\d{1,9}|\$))?(?:[pd](?![^\s;])|s\W)", options)
        return [(int(first), _last_line(int(first), last)) for first, last in ranges]
    if program not in ("head", "tail"):
        return []
    found = re.search(r"(?<!\S)(?:-n ?|--lines[= ]|-)(\+?)(\d{1,9})(?!\S)", options)
    count = int(found[2]) if found else 10
    if program == "head":
        return [(1, count)]
    return [(count if found and found[1] else -count, LAST_LINE)]


def _last_line(first: int, address: str) -> int:
    if address == "$":
        return LAST_LINE
    return first + int(address) if address.startswith("+") else int(address or first)

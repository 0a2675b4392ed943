"""What can be typed at each level of the command, read from the parsers."""

from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from typing import NamedTuple

from sidegraph_site.clients.launcher import VERBS
from sidegraph_site.verbs import parser_of


class Flag(NamedTuple):
    name: str
    about: str
    takes_value: bool
    choices: list[str]


class Level(NamedTuple):
    path: str  # The words that lead here: "", "/remote", "/remote/add".
    words: dict[str, str]  # Verbs, actions or an argument's choices, each with what it means.
    flags: list[Flag]
    takes_files: bool


def levels() -> list[Level]:
    flags = [Flag("--help", "list the verbs", False, []), Flag("--version", "print the version", False, [])]
    found = [Level("", VERBS, flags, False), Level("/help", VERBS, [], False)]
    for verb in VERBS:
        found += _levels(f"/{verb}", parser_of(verb))
    return found


def _levels(path: str, parser: ArgumentParser) -> Iterator[Level]:
    words: dict[str, str] = {}
    flags: list[Flag] = []
    takes_files = False
    for action in parser._actions:
        if action.help == SUPPRESS:
            continue
        if isinstance(action, _SubParsersAction):
            for listed in action._choices_actions:
                words[listed.dest] = _about(listed)
                yield from _levels(f"{path}/{listed.dest}", action.choices[listed.dest])
        elif action.option_strings:
            names = (name for name in action.option_strings if name.startswith("--"))
            flags += (Flag(name, _about(action), action.nargs != 0, _choices(action)) for name in names)
        elif action.choices:
            words |= dict.fromkeys(_choices(action), "")
        else:
            takes_files = True
    yield Level(path, words, flags, takes_files)


def _choices(action: Action) -> list[str]:
    return [str(choice) for choice in action.choices or ()]


def _about(action: Action) -> str:
    return " ".join((action.help or "").replace("%%", "%").split())

"""Looks for regular expressions whose time grows faster than their input: `python -m tests.fuzz.patterns`.

Each is given texts that it nearly matches, with one part repeated. The output is a list of suspects, to be
judged by hand: an expression is harmless if its input is short, or is cut short before it gets there.
"""

import ast
import importlib
import os
import random
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from re import _constants as codes
from re import _parser as parser

import django

PROJECT = Path(__file__).parents[2]
PACKAGES = ("memory", "integrity", "sidegraph_site")
SCANS = {"search", "sub", "subn", "split", "findall", "finditer"}
USES = {"match", "fullmatch", *SCANS}
LENGTH = 2500
CHARACTERS = "a A1\t\n-_./*#:é"


def expressions(path):
    """(line, pattern, method) for each use of an expression that can be worked out from the module alone."""
    names = vars(importlib.import_module(".".join(path.with_suffix("").parts)))

    def value(node):
        return eval(ast.unparse(node), dict(names))

    nodes = list(ast.walk(ast.parse((PROJECT / path).read_text(encoding="utf-8"))))
    calls = [node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)]
    used = set()
    for call in sorted(calls, key=lambda call: call.func.attr == "compile"):
        method = call.func.attr
        with suppress(NameError, AttributeError, TypeError, IndexError):
            if ast.unparse(call.func.value) == "re" and method in {*USES, "compile"}:
                flags = [each for each in (*call.args[1:], *call.keywords) if "re." in ast.unparse(each)[:9]]
                flags = [each.value if isinstance(each, ast.keyword) else each for each in flags]
                pattern = re.compile(value(call.args[0]), value(flags[0]) if flags else 0)
            elif method not in USES or not isinstance(pattern := value(call.func.value), re.Pattern):
                continue
            if method != "compile" or pattern not in used:
                used.add(pattern)
                yield call.lineno, pattern, method if method in ("match", "fullmatch") else "findall"


def pieces(tree, chance):
    """The parts of a text that the expression matches, or nearly."""
    for code, argument in tree:
        if code is codes.LITERAL:
            yield chr(argument)
        elif code in (codes.ANY, codes.NOT_LITERAL):
            yield chance.choice(CHARACTERS)
        elif code is codes.IN:
            yield _member(argument, chance)
        elif code is codes.BRANCH:
            yield "".join(pieces(chance.choice(argument[1]), chance))
        elif code in (codes.SUBPATTERN, codes.ATOMIC_GROUP):
            yield from pieces(argument[-1] if code is codes.SUBPATTERN else argument, chance)
        elif code in (codes.MAX_REPEAT, codes.MIN_REPEAT, codes.POSSESSIVE_REPEAT):
            for _ in range(max(argument[0], chance.random() < 0.7)):
                yield from pieces(argument[2], chance)


def _member(members, chance):
    code, argument = chance.choice(members)
    if members[0][0] is codes.NEGATE:
        return chance.choice(CHARACTERS)
    if code is codes.CATEGORY:
        kinds = {codes.CATEGORY_SPACE: " \n", codes.CATEGORY_DIGIT: "1", codes.CATEGORY_WORD: "aA_1"}
        return chance.choice(kinds.get(argument, "a-"))
    return chr(argument if code is codes.LITERAL else argument[0])


def near_misses(pattern):
    """(start, repeated part)."""
    chance, tree = random.Random(0), parser.parse(pattern.pattern, pattern.flags)
    found = {("", character) for character in CHARACTERS}
    for _ in range(12):
        parts = list(pieces(tree, chance))
        for end in range(1, len(parts) + 1):
            start = "".join(parts[: end - 1])
            found |= {(start, parts[end - 1]), (start, " "), ("", start + parts[end - 1])}
            found.add(("".join(parts[: max(end - 2, 0)]), "".join(parts[max(end - 2, 0) : end])))
    found = sorted(each for each in found if each[1])
    return chance.sample(found, min(len(found), 400))


def seconds(pattern, method, start, part, length):
    text = start + part * (length // len(part)) + "\x01\n\x01"
    text = text.encode() if isinstance(pattern.pattern, bytes) else text
    began = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    with suppress(TimeoutError):
        getattr(pattern, method)(text)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - began


def slow_input(pattern, method):
    for start, part in near_misses(pattern):
        short = seconds(pattern, method, start, part, LENGTH)
        if short > 0.0006 and seconds(pattern, method, start, part, 4 * LENGTH) > min(10 * short, 0.25):
            return f"{start!r} + {part!r} * n, {short * 1000:.0f} ms at {LENGTH} characters"
    return None


def _give_up(*_):
    raise TimeoutError


def main(folders):
    os.environ["DJANGO_SETTINGS_MODULE"] = "sidegraph_site.settings"
    django.setup()
    signal.signal(signal.SIGVTALRM, _give_up)
    places = [PROJECT / folder for folder in folders]
    paths = [
        path for place in places for path in ([place] if place.is_file() else sorted(place.rglob("*.py")))
    ]
    seen = set()
    for path in (each.relative_to(PROJECT) for each in paths if "import re\n" in each.read_text("utf-8")):
        for line, pattern, method in expressions(path):
            if (pattern, method) not in seen and (slow := slow_input(pattern, method)):
                print(f"{path}:{line} {method} {pattern.pattern[:150]!r}\n    {slow}", flush=True)
            seen.add((pattern, method))
    print(f"{len(seen)} expressions tried.")


if __name__ == "__main__":
    main(sys.argv[1:] or PACKAGES)

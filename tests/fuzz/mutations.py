"""Seeded changes to a text or a JSON value."""

import copy
import json
import re

_PIECE = re.compile(r"\w+|\s|.", re.DOTALL)
_ODD_TEXTS = (
    *"\0\r\n\t\x0b\x1b\x1c\x85\xa0\u2028\ufeff\u0301\u0130\u017f\u212a²٣ß😀\"'`\\/*_-.:#|<>[]{}()%~",
    *("", "\r\n", "\n\n", "../", "::", "//", "/*", "*/", '"""', "<!--", "\\ud83d", "\\u0000", "\n---\n"),
    *("\n<<<<<<< a\n", "\n||||||| b\n", "\n=======\n", "\n>>>>>>> c\n", "[REDACTED]", "[merge conflict] "),
    *("0", "-1", "1e999", "nan", "inf", "9" * 20, "9" * 5000, "null", "0001-01-01", "9999-12-31T23:59:59"),
)
_ODD_VALUES = (
    *(None, True, False, 0, -1, 1, 2, 0.5, 2**63, 10**400, 1e308, [], {}, [None], [[]], [{}], {"": None}),
    *("", " ", ".", "/", "..", "a\0b", "\ud83d", "nan", "inf", "x" * 300, "x" * 1001, ["x"], {"name": 1}),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "0001-01-01T00:00:00+23:00", "--help"),
)


def of_text(chance, text, others):
    """`others` lend their parts."""
    if text[:1] in ("{", "[") and chance.random() < 0.6:
        try:
            return json.dumps(of_value(chance, json.loads(text)), indent=2 if "\n " in text else None)
        except ValueError:
            pass
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        split = chance.choice((_PIECE.findall, _PIECE.findall, lambda each: each.splitlines(keepends=True)))
        parts, lent = split(text), split(chance.choice(others))
        start = chance.randint(0, len(parts))
        end, borrowed = start + chance.choice((0, 1, 1, 2, 5)), chance.randint(0, len(lent))
        odd = [chance.choice(_ODD_TEXTS)]
        own = parts[start:end]
        changes = (odd, odd, [], own * chance.choice((2, 60)), own[::-1], [part.upper() for part in own])
        parts[start:end] = chance.choice((*changes, lent[borrowed : borrowed + chance.randint(1, 4)]))
        text = "".join(parts[:start] if chance.random() < 0.03 else parts)[:20_000]
    return text


def of_value(chance, value):
    holder = [copy.deepcopy(value)]
    for _ in range(chance.choice((1, 1, 2, 3))):
        places = list(_places(holder))
        container, key = chance.choice(places[1:] or places)
        old, roll = container[key], chance.random()
        if roll < 0.12 and container is not holder:
            del container[key]
        elif roll < 0.2 and isinstance(key, str):
            container[chance.choice((key.upper(), f" {key}"))] = container.pop(key)
        elif roll < 0.35:
            lender, name = chance.choice(places)
            container[key] = copy.deepcopy(lender[name])
        elif roll < 0.55 and isinstance(old, str):
            container[key] = of_text(chance, old, [old])
        else:
            container[key] = copy.deepcopy(chance.choice(_ODD_VALUES))
    return holder[0]


def _places(container):
    for key in list(container) if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from _places(container[key])


def repetition(chance, text):
    """What comes before a part that is to be repeated, the part, and what comes after it."""
    parts = text.splitlines(keepends=True) if chance.random() < 0.25 else _PIECE.findall(text)
    start = chance.randrange(len(parts))
    end = start + chance.choice((1, 1, 2, 3, 5))
    part = "".join(parts[start:end]) if chance.random() < 0.8 else chance.choice(" \n")
    return "".join(parts[:start]), part, chance.choice(("".join(parts[start:]), "".join(parts[end:]), "!"))

"""Which of a record's anchors must change before the record counts as drifted."""

import re
from collections.abc import Mapping

from memory import limits

ANY, ALL = "any", "all"
# An anchor, in quotes if it holds spaces, with the parameter list of an overload; or a bracket.
_TOKEN = re.compile(r'"[^"]*"|[()]|(?i:AND|OR)(?=[\s("])|[^\s()"]+(?:\([^()]*\))?')


def tokens(rule: str) -> list[str]:
    return _TOKEN.findall(rule)


def is_anchor(token: str) -> bool:
    return token.upper() not in ("AND", "OR", "(", ")")


def outline(rule: str) -> list[str]:
    """Equal for rules that differ only in how fully their anchors are spelled. Empty for `any`."""
    words = [re.split(r"[./:]", token.strip('"').lower())[-1] for token in tokens(rule)]
    return [] if words == [ANY] else words


def holds(rule: str, changed: Mapping[str, bool]) -> bool:
    """`changed` has each anchor as it was written. A rule that cannot be read means `any`."""
    if rule == ALL:
        return bool(changed) and all(changed.values())
    if rule not in ("", ANY):
        try:
            return evaluate(rule, changed)
        except ValueError:
            pass
    return any(changed.values())


def evaluate(rule: str, changed: Mapping[str, bool]) -> bool:
    """Work out an expression in which AND binds more tightly than OR. Raises ValueError."""
    pending = tokens(rule)[::-1]

    def take(word: str) -> bool:
        return bool(pending and pending[-1].upper() == word and pending.pop())

    def either(depth: int) -> bool:
        results = [both(depth)]
        while take("OR"):
            results.append(both(depth))
        return any(results)

    def both(depth: int) -> bool:
        results = [single(depth)]
        while take("AND"):
            results.append(single(depth))
        return all(results)

    def single(depth: int) -> bool:
        if depth < limits.JSON_DEPTH and take("("):
            result = either(depth + 1)
            if not take(")"):
                raise ValueError("a bracket is not closed")
            return result
        if not pending:
            raise ValueError("it ends where an anchor should be")
        anchor = pending.pop().strip('"')
        if anchor not in changed:
            raise ValueError(f"`{anchor[:80]}` is not one of the record's anchors")
        return changed[anchor]

    result = either(0)
    if pending:
        raise ValueError(f"AND or OR is missing before `{pending[-1][:80]}`")
    return result

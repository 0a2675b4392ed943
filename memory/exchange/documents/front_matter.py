"""The block of settings at the top of a Markdown file."""

import re
from typing import Any

import yaml

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_SETTING = re.compile(r"^([^\W\d][\w -]{0,40})[:=](.*)$", re.MULTILINE)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The settings, and the rest. Values stay text: YAML would read `no` or a date its own way."""
    found = _BLOCK.match(text)
    if not found:
        return {}, text
    settings = _parsed(found[2])
    # A document may also open with a rule, and have another further down.
    if not settings and any(line.strip() and not line.startswith("#") for line in found[2].split("\n")):
        return {}, text
    return settings, text[found.end() :]


def _parsed(block: str) -> dict[str, Any]:
    try:
        value = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        value = None
    if isinstance(value, dict):
        return value
    # TOML, or what people take for YAML: `title: Cache: phase two`.
    return {name.strip(): text.strip().strip("\"'") for name, text in _SETTING.findall(block)}


def as_text(value: Any) -> str:
    """To YAML, a template's blank such as `{proposed | accepted}` is a table with one key."""
    if isinstance(value, list | dict):
        return ", ".join(item for item in value if isinstance(item, str))
    return value if isinstance(value, str) else ""

"""What the scripts of bash and zsh share: `case` statements over the levels and their flags."""

from collections.abc import Callable
from shlex import quote

from sidegraph_site.completion.levels import Level


def filled(
    script: str, levels: list[Level], setting: Callable[[Level], str], offering: Callable[[list[str]], str]
) -> str:
    """`setting` gives the shell's commands for a level, and `offering` those for a flag's choices."""
    return script % {
        "paths": "|".join(level.path for level in levels if level.path),
        "levels": "\n".join(f"        {quote(level.path)}) {setting(level)} ;;" for level in levels),
        "choices": "\n".join(
            f"            {quote(f'{level.path} {flag.name}')}) {offering(flag.choices)} ;;"
            for level in levels
            for flag in level.flags
            if flag.choices
        ),
    }

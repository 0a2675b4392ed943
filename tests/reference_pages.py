"""Writes the pages of docs/ that follow from the code. Run it with `make docs`."""

import os
from argparse import SUPPRESS, _SubParsersAction
from pathlib import Path

import django

from sidegraph_site.clients.launcher import VERBS
from sidegraph_site.verbs import command_of

DOCS = Path(__file__).parents[1] / "docs"
MADE = "<!-- `make docs` writes this page from the code. -->"
COMMANDS = f"""{MADE}
# Commands

Each is `sidegraph VERB`, from any folder of a repository, and also `manage.py VERB`. But for those of a
[team site](team.md), each takes `--repo PATH` (default: the current folder) and `--db DIR` (the store).
The verbs that the peer has are also installed under its names, as `sidegraph-VERB`. `manage.py migrate` is
Django's own, and ours is `manage.py migrate_store`.

Results go to stdout; progress and errors go to stderr. The exit status is 0 for success, 1 for an error
and 2 for a bad flag, unless the verb says otherwise. No command asks a question without a terminal.
"""
TOOLS_INTRODUCTION = f"""{MADE}
# Tools

Each is an MCP tool, and the route `POST /api/v1/repositories/SLUG/tools/NAME/`. **Bold** arguments are
required. A list or an object may arrive as a JSON string, one item stands for a list, and null means absent.
An anchor is `{{"file_path": …, "name": …}}` or the text `PATH::Name`. `/api/v1/schema/` has the keys of
each result.
"""


def table(header, rows):
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def option_row(action):
    value = "|".join(map(str, action.choices or ())) or action.metavar or action.dest.upper()
    value = "" if action.nargs == 0 else value if isinstance(value, str) else " ".join(value)
    spelled = " ".join(filter(None, (*action.option_strings, value))) + (
        "…" if action.nargs in ("+", "*") else ""
    )
    return f"**`{spelled}`**" if action.required else f"`{spelled}`", action.help or ""


def argument_tables(name, parser):
    own = [
        each for each in parser._actions if each.help != SUPPRESS and each.dest not in ("help", "repo", "db")
    ]
    if choice := next((each for each in own if isinstance(each, _SubParsersAction)), None):
        for listed in choice._choices_actions:
            yield f"**`{name} {listed.dest}`**: {listed.help}\n"
            yield from argument_tables(f"{name} {listed.dest}", choice.choices[listed.dest])
    elif own:
        yield table(("Argument", "Meaning"), map(option_row, own)) + "\n"


def commands_page():
    parts = [COMMANDS]
    for verb in VERBS:
        command = command_of(verb)
        parts += [f"## {verb}\n", f"{command.help}\n", f"```sh\n{command.example}\n```\n"]
        parts += argument_tables(verb, command.create_parser("sidegraph", verb))
    return "\n".join(parts)


def argument_row(name, schema, required):
    inner = schema.get("items", schema)
    kind = ", ".join(inner.get("enum", ())) or inner["type"]
    if "properties" in inner:
        kind = "{" + ", ".join(inner["properties"]) + "}"
    default = f" Default: `{str(schema['default']).lower()}`." if schema.get("default") else ""
    shown = f"**`{name}`**" if required else f"`{name}`"
    return (
        shown,
        f"list of {kind}" if "items" in schema else kind,
        (schema.get("description", "") + default).strip(),
    )


def tools_page():
    from memory.api.tools import TOOLS

    parts = [TOOLS_INTRODUCTION]
    for name, tool in sorted(TOOLS.items()):
        schema = tool.arguments.json_schema()
        rows = (
            argument_row(argument, shape, argument in schema.get("required", ()))
            for argument, shape in schema["properties"].items()
        )
        parts += [
            f"## {name}\n",
            f"{tool.description}\n",
            table(("Argument", "Type", "Meaning"), rows) + "\n",
        ]
    return "\n".join(parts)


PAGES = {"commands.md": commands_page, "tools.md": tools_page}

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), "utf-8")

"""The public surface that docs/stability.md promises, as {thing: its words}. `!` marks a required word."""

import inspect
import json
import re
import sys
import tomllib
from argparse import _SubParsersAction
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

from sidegraph_site.clients import launcher

PYTHON = {
    "memory.actions.capture": "capture",
    "memory.actions.drafts": "DecisionDraft FactDraft DomainDraft",
    "memory.actions.maintain": "confirm retire add_anchors move_anchor",
    "memory.actions.review": "accept reject ratify",
    "memory.api.local": "LocalClient LocalClient.call LocalClient.tools LocalClient.prompts",
    "memory.errors": "SidegraphError InvalidInput NotFound NotAllowed Conflict StoreUnavailable LockHeld",
    "memory.recall.context": "task_context",
    "memory.recall.records": "list_records record_objects show",
    "memory.recall.refs": "Ref",
    "memory.recall.search": "search Filters",
    "memory.recall.window": "Window",
    "memory.store.events": "Actor",
    "memory.sync.database": "prepare",
    "memory.sync.freshness": "open_repository",
}
MODELS = "Repository Decision Fact Domain"
TASKS = (
    "memory.fetch memory.sync memory.refresh_graph memory.publish memory.index_records "
    "integrity.scan_branches integrity.take_snapshot"
)
_INTERNAL_ROUTE = re.compile(r"admin/(?!(review/|write/)?$)|.*/hooks/|.*(status|progress)/$|.*[\\^$]|sign-in")


def surface():
    from integrity.checks import all_checks

    project = tomllib.loads((Path(launcher.__file__).parents[2] / "pyproject.toml").read_text())["project"]
    routes = (route for route in _routes(get_resolver().url_patterns) if not _INTERNAL_ROUTE.match(route))
    things = {
        "programs": project["scripts"],
        "extras": project["optional-dependencies"].keys() - {"dev"},
        "checks": [check.id for check in all_checks()],
        "routes": [re.sub(r"<.*?>", "*", f"/{route}") for route in routes],
        **dict(_verbs()),
        **dict(_tools()),
        **dict(_python()),
    }
    return {thing: " ".join(sorted(words)) for thing, words in sorted(things.items())}


def breaks(released, present):
    """What a user of the released surface would miss, or newly have to give."""
    found = [f"{thing} is gone" for thing in released if thing not in present]
    for thing in released.keys() & present.keys():
        old, new = set(released[thing].split()), set(present[thing].split())
        offered = {word.rstrip("!") for word in new}
        found += [f"{thing} has lost {word}" for word in old if word.rstrip("!") not in offered]
        found += [f"{thing} now requires {word}" for word in new - old if word.endswith("!")]
    return sorted(found)


def _routes(patterns, before=""):
    for each in patterns:
        route = f"{before}{each.pattern}"
        yield from _routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def _verbs():
    for verb in launcher.VERBS:
        name = "migrate_store" if verb == "migrate" else verb.replace("-", "_")
        parser = load_command_class(get_commands()[name], name).create_parser("sidegraph", verb)
        yield from _parser(f"verb {verb}", parser)


def _parser(thing, parser):
    from memory.management.base import Verb

    words, position = [], 0
    of_django = {"-h", "--help", "-v", *Verb.suppressed_base_arguments}
    for action in parser._actions:
        position += not action.option_strings
        # A positional argument with `*` is optional, whatever some releases of argparse say.
        is_required = action.required and (action.option_strings or action.nargs != "*")
        for name in {*(action.option_strings or [f"#{position}"])} - of_django:
            words += [name + "!" * bool(is_required), *(f"{name}={each}" for each in action.choices or ())]
        if isinstance(action, _SubParsersAction):
            for name, inner in action.choices.items():
                yield from _parser(f"{thing} {name}", inner)
    yield thing, words


def _tools():
    from memory.api import shapes
    from memory.api.tools import TOOLS

    yield from _shape("record object", shapes.RECORD, is_given=False)
    for name, tool in TOOLS.items():
        yield from _shape(f"tool {name}", tool.arguments.json_schema(), is_given=True)
        yield from _shape(f"result of {name}", tool.result, is_given=False)


def _shape(thing, schema, *, is_given):
    schema, words = schema.get("items", schema), []
    for name, inner in schema.get("properties", {}).items():
        words.append(name + "!" * (is_given and name in schema.get("required", ())))
        words += [f"{name}={choice}" for choice in inner.get("items", inner).get("enum", ())]
        if "properties" in inner.get("items", inner):
            yield from _shape(f"{thing} {name}", inner, is_given=is_given)
    yield thing, words


def _python():
    """A name that is absent is left out: an earlier release lacks some, and `breaks` tells of the rest."""
    from memory import models
    from memory.tasks import application

    application.discover()
    yield "tasks", set(TASKS.split()) & application.app.tasks.keys()
    for name in MODELS.split():
        fields = getattr(models, name)._meta.concrete_fields
        yield f"model {name}", [field.name for field in fields if field.editable]
    for module, names in PYTHON.items():
        for name in names.split():
            try:
                found = attrgetter(name)(import_module(module))
            except (ModuleNotFoundError, AttributeError):
                continue
            yield f"python {module}.{name}", list(_parameters(found))


def _parameters(function):
    for position, each in enumerate(inspect.signature(function).parameters.values(), 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield "*" if each.kind == each.VAR_POSITIONAL else "**"
        else:
            yield each.name + "!" * (each.default is each.empty)
            yield from [f"#{position}={each.name}"] * (each.kind != each.KEYWORD_ONLY)


if __name__ == "__main__":
    django.setup()
    Path(sys.argv[1], "surface.json").write_text(json.dumps(surface(), indent=1) + "\n")

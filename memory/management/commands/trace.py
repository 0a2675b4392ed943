from argparse import ArgumentParser
from typing import Any

from memory.errors import InvalidInput
from memory.graph.links import RELATIONS
from memory.management.arguments import add_window_flags, whole_number
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import traversal
from memory.recall.text import one_line
from memory.recall.traversal import forms
from memory.recall.traversal.met import line_of
from memory.recall.traversal.questions import DECAY, USUAL, USUAL_FOR_A_PATH
from memory.recall.window import Window, closing_lines
from memory.store.encoding import Json

_BUDGETS = {
    "--depth": "steps from the seed",
    "--max-nodes": "places to reach",
    "--max-edges": "edges to look at",
}


class Command(RepositoryVerb):
    help = "Show what some code depends on, or what depends on it, with the records on the way."
    example = "sidegraph trace shop/money.py::cents --dependents --depth 3 --form outline"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("seed", nargs="?", metavar="SEED", help="PATH, PATH:LINE, PATH::Name or Name")
        question = parser.add_mutually_exclusive_group()
        question.add_argument("--dependents", action="store_true", help="what uses it, not what it uses")
        question.add_argument("--to", metavar="SEED", help="the shortest chain of uses between the two")
        question.add_argument(
            "--record", metavar="ID", help="in place of a seed: the records around this one"
        )
        for (flag, what), usual, far in zip(_BUDGETS.items(), USUAL, USUAL_FOR_A_PATH, strict=True):
            about = f"the most {what} (default: {usual}; with --to, {far})"
            parser.add_argument(flag, type=whole_number, metavar="N", help=about)
        parser.add_argument(
            "--via",
            action="append",
            choices=RELATIONS,
            help="follow only these edges; repeatable (default: all but contains)",
        )
        parser.add_argument(
            "--decay",
            type=float,
            default=DECAY,
            help=f"with --record: what each hop leaves of a score (default: {DECAY})",
        )
        parser.add_argument(
            "--form",
            choices=traversal.FORMS,
            default="full",
            help="with each result's chain of edges, one line each, or a tree (default: full)",
        )
        add_window_flags(parser, "results", 50)
        add_json_flag(parser, "the answer")

    def run(self, repository: Repository, *, seed: str | None, as_json: bool, **given: Any) -> None:
        if (seed is None) == (given["record"] is None):
            raise InvalidInput("There must be one place to start from.", fix="Give a SEED, or --record ID.")
        options = traversal.Options(
            **{name: given[name] for name in ("depth", "max_nodes", "max_edges", "form")},
            via=given["via"] or (),
            window=Window(given["limit"] or None, given["offset"]),
        )
        if seed is None:
            answer = traversal.related(repository, given["record"], options, decay=given["decay"])
        elif given["to"] is not None:
            ends = self.ref(repository, seed), self.ref(repository, given["to"])
            answer = traversal.route(repository, *ends, options)
        else:
            direction = "dependents" if given["dependents"] else "dependencies"
            answer = traversal.trace(repository, self.ref(repository, seed), direction, options)
        if as_json:
            self.say_json(answer)
        else:
            lines = [
                one_line(_heading(answer)),
                *forms.as_text(answer),
                *closing_lines(answer["completeness"]),
            ]
            self.say("\n".join(lines))
        self.warn_of_damage(repository)


def _heading(answer: Json) -> str:
    none = " none" if answer["completeness"]["matched"] == 0 else ""
    if "record" in answer:
        return f"Records around {line_of(answer['record'])}:{none}"
    if "direction" in answer:
        return f"{answer['direction'].capitalize()} of {answer['seed']}:{none}"
    if not answer["found"]:
        return f"No chain of uses was found between {answer['from']} and {answer['to']}, either way."
    if answer["reversed"]:
        return f"A chain was found only the other way, from {answer['to']} to {answer['from']}:"
    return f"From {answer['from']} to {answer['to']}:"

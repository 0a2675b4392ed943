import shlex
from argparse import ArgumentParser
from typing import Any

from memory.actions.binding import Bound
from memory.actions.capture import capture
from memory.actions.drafts import DecisionDraft
from memory.management import printing
from memory.management.base import RepositoryVerb, add_json_flag
from memory.models import Repository
from memory.recall import records
from memory.recall.text import counted, one_line
from memory.store import schema
from memory.sync import freshness

_TEXTS = ("title", "kind", "context", "choice", "rejected", "consequences", "supersedes", "drift_when")


class Command(RepositoryVerb):
    help = "Write a decision, tied to the code that it is about."
    example = (
        'sidegraph add "A charge without a key bills twice" --kind gotcha \\\n'
        '    --context "A timed-out charge may have gone through." \\\n'
        '    --choice "Always send the order id as the key." --anchor shop/payments.py::Gateway.charge'
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("title", metavar="TITLE", help="the point, in one line")
        add(
            "--kind",
            required=True,
            type=str.lower,
            choices=schema.KINDS,
            help="adr is a choice; the rest are mistakes",
        )
        add("--context", required=True, metavar="TEXT", help="what happened, or why it matters")
        add("--choice", required=True, metavar="TEXT", help="what to do")
        add("--rejected", default="", metavar="TEXT", help="what was tried or turned down")
        add("--consequences", default="", metavar="TEXT", help="what follows from it")
        add("--anchor", action="append", default=[], help="PATH, PATH::Name or Name; give it again for more")
        add("--tag", action="append", default=[], help="a label; give it again for more")
        add("--supersedes", default="", metavar="ID", help="the decision that this one replaces")
        add(
            "--drift-when",
            default="",
            metavar="RULE",
            help="any (default), all, or anchors joined by AND and OR",
        )
        add("--propose", action="store_true", help="queue it for a verdict")
        add_json_flag(parser, "its record object")

    def run(
        self, repository: Repository, *, anchor: list[str], propose: bool, as_json: bool, **options: Any
    ) -> None:
        anchors = [self.ref(repository, text) for text in anchor]
        draft = DecisionDraft(
            anchors=anchors, tags=options["tag"], **{name: options[name] for name in _TEXTS}
        )
        written = capture(repository, draft, by=self.actor(repository), propose=propose)
        notes = [*printing.anchor_lines(written.anchors), *written.notes]
        notes += _corrections(written.id, written.anchors)
        if written.redactions:
            notes.append(f"Blanked {counted(written.redactions, 'secret')}.")
        if as_json:
            freshness.fresh(repository)
            self.say_json(records.record_objects([records.get(repository, written.id)])[0])
        else:
            self.say(f"{written.id} {written.status}")
        for note in notes:
            (self.warn if as_json else self.say)(note)


def _corrections(uid: str, anchors: list[Bound]) -> list[str]:
    """The record is written, so adding it again with a better anchor would make a second one."""
    lines = []
    for resolution in (bound.resolution for bound in anchors if bound.resolution.problem):
        flags = ("--move", str(resolution.place)) if resolution.is_usable else ("--add",)
        meant = resolution.shown_candidates[0] if len(resolution.candidates) == 1 else "PATH::Name"
        command = shlex.join(("sidegraph", "anchor", uid, *flags, meant))
        lines.append(one_line(f"To correct the anchor: `{command}`"))
    return lines

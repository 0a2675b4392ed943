"""Asking the team site about the seeds while the checkout gathers its own records."""

from memory.graph.places import Target
from memory.models import Repository
from memory.recall.context import render
from memory.recall.context.findings import Findings
from memory.recall.seeds import Reading
from memory.recall.team.section import HEADING, Wanted, section
from memory.uplink import questions
from memory.uplink.site import Site

# No longer than what it replaces, which the budget has paid for.
_NOTHING_HERE = "None found here."


class Consultation:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._asking: questions.Question | None = None

    def begin(self, readings: list[Reading]) -> None:
        """Once, however often the checkout's answer is made again."""
        if readings and self._asking is None:
            self._asking = questions.about_code(
                Site.configured(), self._repository.root_path, _places(readings)
            )

    def answer(self, findings: Findings, *, trusted_only: bool) -> render.Answer:
        """The checkout's answer and the site's section, which gets up to a third of the memory budget."""
        if self._asking is None:
            return render.answer(findings)
        hits, budgets = (*findings.found.hits, *findings.elsewhere.hits), findings.budgets
        served = {record.uid for hit in hits for record in (hit.record, *hit.evidence)}
        team = section(self._repository, self._asking, budgets.memory // 3, Wanted(served, trusted_only))
        if not team.text:
            return render.answer(findings)
        findings.budgets = budgets._replace(memory=max(1, budgets.memory - len(team.text) - 2))
        own = render.answer(findings)
        text = own.text
        if text.startswith(render.EMPTY) and team.text.startswith(HEADING):
            text = _NOTHING_HERE + text.removeprefix(render.EMPTY)
        return own._replace(text="\n\n".join((team.text, text) if team.overrules else (text, team.text)))


def _places(readings: list[Reading]) -> list[tuple[str, str]]:
    """As this checkout resolves them. A file or symbol that it lacks may be on a teammate's branch."""
    seeds = (seed for reading in readings for seed in (reading.literal, reading.guess) if seed)
    return [
        (f"{seed.place.path}/" if seed.target is Target.DIRECTORY else seed.place.path, seed.place.name)
        for seed in seeds
        if seed.is_usable and seed.place.path
    ]

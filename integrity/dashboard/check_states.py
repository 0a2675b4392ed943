"""From the results of a run to what a snapshot keeps of each check."""

from collections.abc import Iterator
from itertools import islice

from integrity.checks import Outcome, Problem, Result
from integrity.models.snapshots import CheckState
from memory.recall.text import one_line, printable
from memory.store.encoding import Json

MOST_AFFECTED = 20
_MOST_CHARACTERS = 300


def state_of(result: Result, before: CheckState | None, now: str) -> CheckState:
    outcome = result.outcome.value
    known, known_since = (before.known, before.known_since) if before else ("", "")
    if result.outcome is Outcome.NOT_RUN:
        since = before.since if before and before.outcome == outcome else now
        reason = one_line(result.reason)
        return CheckState(result.check, outcome, since, message=reason, known=known, known_since=known_since)
    since = known_since if known == outcome else now
    state = CheckState(result.check, outcome, since, known=outcome, known_since=since)
    if (problem := result.problem) is None:
        return state
    affected = _affected(problem)
    listed = tuple(
        {name: one_line(text, _MOST_CHARACTERS) for name, text in entry.items()}
        for entry in islice(affected, MOST_AFFECTED)
    )
    return state._replace(
        severity=problem.severity.value,
        message=one_line(problem.message.replace(problem.for_agents, "")),
        fix=printable(problem.fix),
        affected=listed,
        more=sum(1 for _ in affected),
    )


def _affected(problem: Problem) -> Iterator[Json]:
    if problem.records:
        return ({"record": uid, "text": title} for uid, title in problem.records())
    return (
        {"record": finding.record_id or "", "path": finding.path, "text": finding.detail}
        for finding in problem.findings()
        if finding.detail != problem.message
    )

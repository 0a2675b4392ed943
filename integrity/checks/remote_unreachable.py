"""A team site cannot fetch a repository, or has not for a day, so what it shows is falling behind."""

from integrity.checks.inspection import Inspection
from integrity.checks.registry import EVERYWHERE, Where, check
from integrity.checks.results import CannotTell, Problem, Severity
from memory.models import Remote
from memory.recall.team.lag import OVERDUE
from memory.recall.text import counted, echo
from memory.store import times


@check("remote-unreachable", shows=EVERYWHERE, database=True, where=Where.HOSTED)
def remote_unreachable(inspection: Inspection) -> Problem | None:
    remote = Remote.objects.filter(repository=inspection.repository).first()
    if remote and remote.is_failing:
        effect = (
            "The site shows what it last fetched." if remote.mirrored_at else "The site has nothing of it."
        )
        message = f"The last fetch failed. {echo(remote.error, 400)} {effect} {echo(remote.fix, 400)}"
        return Problem(Severity.DEGRADED if remote.mirrored_at else Severity.BROKEN, message.strip())
    if remote is None or remote.fetched_at is None:
        raise CannotTell("The remote has not been fetched yet.")
    if (age := times.now() - remote.fetched_at) > OVERDUE:
        message = (
            f"The remote has not been fetched for {counted(age.days, 'day')}. Check that beat is running."
        )
        return Problem(Severity.DEGRADED, message)
    return None

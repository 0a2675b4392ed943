"""What keeps any list of a repository's records from being whole, whatever was asked."""

from memory.models import Repository
from memory.recall import records
from memory.recall.team.lag import Lag
from memory.recall.text import counted
from memory.recall.window import Gap


def in_store(repository: Repository) -> list[Gap]:
    """The mirror is taken as it is."""
    gaps = []
    if damaged := records.problems(repository):
        reason = f"{counted(len(damaged), 'file')} of the store cannot be read, so a record may be missing."
        gaps.append((reason, "`sidegraph verify` names them."))
    if repository.is_hosted and (warning := Lag.of(repository).warning):
        gaps.append((warning, "Ask in a checkout, or again once the site has fetched."))
    return gaps

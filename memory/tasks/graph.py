"""Refreshing the code graph."""

from typing import Any

from kombu.exceptions import OperationalError

from memory.errors import SidegraphError
from memory.tasks.application import app


@app.task(name="memory.refresh_graph", acks_late=True)  # type: ignore[untyped-decorator]
def refresh_graph(repository_slug: str) -> dict[str, Any]:
    """Bring a repository's code graph up to date. Safe to run twice."""
    # A worker imports this module before Django has loaded the models.
    from memory.actions.upkeep import refresh
    from memory.models import Repository

    return refresh(Repository.objects.get(pk=repository_slug))


def request_refresh(repository_slug: str) -> dict[str, Any] | None:
    """The refresh's report; or None where there is a broker, and a worker will do it."""
    try:
        result = refresh_graph.delay(repository_slug)
    except OperationalError as error:
        raise SidegraphError(
            f"The broker cannot be reached ({type(error).__name__}).",
            fix="Start it, or unset SIDEGRAPH_BROKER_URL.",
        ) from None
    return result.result if app.conf.task_always_eager else None

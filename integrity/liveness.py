"""Whether the parts that this set-up needs are up."""

from django.conf import settings
from django.db import connection

from memory.errors import SidegraphError
from memory.sync import database


def parts() -> dict[str, bool | None]:
    """None is unknown. With no broker, no worker is needed either, and neither is listed."""
    found: dict[str, bool | None] = {"database": _database_answers()}
    if settings.CELERY_TASK_ALWAYS_EAGER:
        return found
    from memory.tasks import heartbeat

    if pulse := heartbeat.pulse():
        found |= {"broker": pulse.broker, "worker": None if pulse.workers is None else pulse.workers > 0}
    return found


def _database_answers() -> bool:
    def ask() -> None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")

    try:
        database.with_database(ask)
    except SidegraphError:
        return False
    return True

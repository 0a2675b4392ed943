"""The Celery application: `celery -A sidegraph_site.celery worker`, and `… beat`."""

import sys
from typing import Any

import django
from django.conf import settings

from memory.errors import SidegraphError
from sidegraph_site.clients.launcher import isolate

__all__ = ["app"]


def _load() -> Any:
    isolate()
    django.setup()
    # These use the models.
    from memory.sync import database
    from memory.tasks import application, schedule

    # Celery has put the working folder, which may be a user's project, first on the path.
    isolate()
    if settings.SIDEGRAPH_SITE_URL:
        database.require_current()
    application.discover()
    application.app.conf.beat_schedule = schedule.for_beat()
    return application.app


try:
    app = _load()
except SidegraphError as error:
    sys.exit(f"sidegraph: {error}")

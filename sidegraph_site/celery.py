"""The Celery application: `celery -A sidegraph_site.celery worker`, and `… beat`."""

import django

from sidegraph_site.clients.launcher import isolate

isolate()
django.setup()

# The tasks' modules use the models.
from memory.tasks import app, application, schedule  # noqa: E402

# Celery has put the working folder, which may be a user's project, first on the path.
isolate()
application.discover()
app.conf.beat_schedule = schedule.for_beat()

__all__ = ["app"]

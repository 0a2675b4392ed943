"""The Celery application: `celery -A sidegraph_site.celery worker`."""

from memory.tasks import app
from sidegraph_site.clients.launcher import isolate

isolate()

__all__ = ["app"]

"""The Celery application: `celery -A sidegraph_site.celery worker`."""

from memory.tasks import app
from sidegraph_site.clients.launcher import isolate

isolate()
app.autodiscover_tasks(["integrity"])

__all__ = ["app"]

"""Celery, and how often things are done unasked."""

import os

from memory import system
from memory.errors import SidegraphError


def _seconds(name: str, default: float) -> float:
    if not (text := os.environ.get(name)):
        return default
    try:
        if 0.05 <= float(text) <= 31_536_000:
            return float(text)
    except ValueError:
        pass
    raise SidegraphError(f"{name} is not a period.", fix="Give seconds, from 0.05 to a year, or unset it.")


SIDEGRAPH_FETCH_SECONDS = _seconds("SIDEGRAPH_FETCH_SECONDS", 300)
SIDEGRAPH_PUBLISH_SECONDS = _seconds("SIDEGRAPH_PUBLISH_SECONDS", 60)
SIDEGRAPH_SNAPSHOT_SECONDS = _seconds("SIDEGRAPH_SNAPSHOT_SECONDS", 3600)
SIDEGRAPH_SWEEP_SECONDS = _seconds("SIDEGRAPH_SWEEP_SECONDS", 15)
SIDEGRAPH_HEARTBEAT_SECONDS = _seconds("SIDEGRAPH_HEARTBEAT_SECONDS", 5)
# The wait before a first retry. Each further one is three times as long.
SIDEGRAPH_RETRY_SECONDS = _seconds("SIDEGRAPH_RETRY_SECONDS", 5)
# How often to see whether a digest is due. Each goes out at most once a day.
SIDEGRAPH_DIGEST_SECONDS = _seconds("SIDEGRAPH_DIGEST_SECONDS", 3600)

# Without a broker, a task runs in the process that asks for it.
CELERY_BROKER_URL = os.environ.get("SIDEGRAPH_BROKER_URL") or "memory://localhost/"
if CELERY_BROKER_URL.startswith(("redis://", "rediss://")):
    CELERY_BROKER_TRANSPORT = "sidegraph_site.redis_transport:Transport"
if CELERY_BROKER_URL.startswith("rediss://"):
    # Kombu's own default, which it applies only under its own transport's name. The URL's options come first.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "none"}
CELERY_TASK_ALWAYS_EAGER = not os.environ.get("SIDEGRAPH_BROKER_URL")
CELERY_TASK_EAGER_PROPAGATES = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "sidegraph"
CELERY_IMPORTS = ["integrity.tasks", "integrity.digests.tasks", "integrity.explore.tasks"]

CELERY_TASK_ACKS_LATE = True
CELERY_TASK_REJECT_ON_WORKER_LOST = True
# A message must not wait behind a slow job while another worker is idle.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# A job needs no broker to finish, and its turn keeps a second delivery from running beside it.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULE_FILENAME = f"{system.home_folder()}/beat-schedule"

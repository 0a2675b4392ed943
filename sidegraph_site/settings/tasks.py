"""Celery."""

import os

# Without a broker, a task runs in the process that asks for it.
CELERY_BROKER_URL = os.environ.get("SIDEGRAPH_BROKER_URL") or "memory://localhost/"
CELERY_TASK_ALWAYS_EAGER = not os.environ.get("SIDEGRAPH_BROKER_URL")
CELERY_TASK_EAGER_PROPAGATES = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "sidegraph"

"""Celery tasks. Importing Celery is slow, so only what queues a task imports this package."""

from memory.tasks.application import app
from memory.tasks.graph import refresh_graph, request_refresh

__all__ = ["app", "refresh_graph", "request_refresh"]

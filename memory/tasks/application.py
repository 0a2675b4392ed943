"""The Celery application, and where its tasks are."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from celery import Celery
from django.conf import settings

app = Celery("sidegraph")
app.config_from_object("django.conf:settings", namespace="CELERY")


@cache
def discover() -> None:
    """Import every module of this package, and those that the settings name: `memory` knows no other app."""
    ours = (f"{__package__}.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    for name in (*ours, *settings.CELERY_IMPORTS):
        import_module(name)

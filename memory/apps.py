from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save, pre_migrate


def _publish(*, repository: Any, **_: Any) -> None:
    # Celery is slow to import, and most processes never publish.
    from memory.tasks.publishing import request_publish

    request_publish(repository)


def _snapshot(*, plan: Any, **_: Any) -> None:
    from memory.sync import database_snapshots

    database_snapshots.before_migrating([str(migration) for migration, _ in plan or ()])


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from memory.actions import accounts, audit
        from memory.sync import signals

        signals.changed.connect(audit.audit_change)
        signals.publishing_due.connect(_publish)
        post_save.connect(accounts.audit_account, settings.AUTH_USER_MODEL)
        # Whoever migrates: a command that finds an older database, `team`, or `manage.py migrate`.
        pre_migrate.connect(_snapshot, self)

from typing import Any

from django.apps import AppConfig

from memory.sync.signals import synced


class IntegrityConfig(AppConfig):
    name = "integrity"

    def ready(self) -> None:
        synced.connect(_store_snapshot)


def _store_snapshot(*, repository: Any, report: dict[str, Any], **others: Any) -> None:
    from integrity.dashboard import snapshots

    snapshots.after_sync(repository, report["in"])

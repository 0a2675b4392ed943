"""Making an empty database straight from the models, in a fifth of the time that the migrations take."""

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from memory.sync import full_text


def create() -> None:
    """All or nothing. No migration adds rows to an empty database, and a test holds the schemas equal."""
    applied = MigrationRecorder.Migration
    models: list[type[Model]] = [applied, *apps.get_models()]
    with connection.schema_editor() as editor:
        for model in models:
            if not model._meta.proxy:
                editor.create_model(model)
        full_text.create(apps, editor)
        names = MigrationLoader(None).disk_migrations
        applied.objects.bulk_create(applied(app=app, name=name) for app, name in names)
        # This makes the permissions.
        emit_post_migrate_signal(0, False, connection.alias)

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def read_everything_again(apps: Apps, schema_editor: object) -> None:
    """Files with conflict markers are now read, and what is contested follows new rules."""
    apps.get_model("memory", "StoreFile").objects.update(stamp="", checksum="")
    # A pack's objects are read again only where its lines differ from these.
    apps.get_model("memory", "PackedCopy").objects.update(line="")
    for repository in apps.get_model("memory", "Repository").objects.all():
        repository.store_marks = dict.fromkeys(repository.store_marks, "")
        repository.save(update_fields=["store_marks"])


class Migration(migrations.Migration):
    dependencies = [("memory", "0002_usage")]

    operations = [
        *(
            migrations.AddField(model, name, models.CharField(blank=True, help_text=about, max_length=12))
            for model in ("domain", "record")
            for name, about in (
                ("clash", "What the sides of its file disagree on."),
                ("contest", "Why it is contested."),
            )
        ),
        migrations.AddField(
            "record",
            "file_valid_to",
            models.DateTimeField(blank=True, help_text="A verdict can overrule it.", null=True),
        ),
        migrations.CreateModel(
            name="ConflictedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.repository"
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["repository", "path"], name="conflicted_path")]},
        ),
        migrations.RunPython(read_everything_again, migrations.RunPython.noop),
    ]

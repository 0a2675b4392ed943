import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FoldedLog",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("offset", models.BigIntegerField()),
                (
                    "repository",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.repository"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "repository",
                        "kind",
                        "subject",
                        "day",
                        "route",
                        "session",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("call", "Call"), ("record", "Record"), ("file", "File"), ("bare", "Bare")],
                        max_length=8,
                    ),
                ),
                ("subject", models.CharField(blank=True, max_length=500)),
                ("day", models.DateField()),
                ("route", models.CharField(max_length=32)),
                ("session", models.CharField(blank=True, max_length=64)),
                ("count", models.PositiveIntegerField()),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.repository"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "day"], name="memory_usag_reposit_5f3227_idx")
                ],
            },
        ),
    ]

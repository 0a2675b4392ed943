import django.db.models.deletion
from django.db import migrations, models

from memory.sync import full_text


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0005_team_site"),
    ]

    operations = [
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "model_name",
                        "text_digest",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("model_name", models.CharField(max_length=64)),
                ("text_digest", models.CharField(max_length=64)),
                ("vectors", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="SearchBacklog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_file", models.BooleanField(default=False)),
                ("subject", models.TextField(help_text="A record's key, or a file's path.")),
                ("words", models.TextField(help_text="Each term once.")),
                (
                    "content",
                    models.TextField(
                        help_text="A record's terms in order, a field to a line; a file's parse key."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchIndex",
            fields=[
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memory.repository",
                    ),
                ),
                (
                    "analyser",
                    models.CharField(help_text="Another way to make terms means a new index.", max_length=32),
                ),
                ("records", models.PositiveIntegerField(default=0)),
                (
                    "terms",
                    models.PositiveBigIntegerField(default=0, help_text="In all the records together."),
                ),
                (
                    "version",
                    models.CharField(
                        blank=True, help_text="It changes with the records' entries.", max_length=32
                    ),
                ),
                (
                    "tree_version",
                    models.CharField(blank=True, help_text="Of the files' entries.", max_length=32),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.CharField(max_length=120)),
                ("records", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("conflict", "conflict"), ("duplicate", "duplicate")], max_length=12
                    ),
                ),
                ("score", models.FloatField()),
                ("why", models.TextField()),
                ("place", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="record",
            name="disputes",
            field=models.JSONField(
                blank=True, default=list, help_text="The ids of the flags that still stand."
            ),
        ),
        migrations.AddField(
            model_name="record",
            name="look_again",
            field=models.DateField(
                blank=True, help_text="From then on it is in the review queue.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="taskrun",
            name="job",
            field=models.CharField(
                choices=[
                    ("fetch", "Fetch"),
                    ("sync", "Sync"),
                    ("refresh", "Graph refresh"),
                    ("scan", "Branch scan"),
                    ("snapshot", "Health snapshot"),
                    ("publish", "Publish"),
                    ("maps", "Maps"),
                    ("index", "Search index and suggestions"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("look_again__isnull", False)),
                fields=["repository", "look_again"],
                name="record_reminder",
            ),
        ),
        migrations.AddField(
            model_name="searchbacklog",
            name="repository",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.repository"),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="repository",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.repository"
            ),
        ),
        migrations.AddField(
            model_name="searchterm",
            name="repository",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="memory.repository"
            ),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="one",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memory.record",
            ),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="other",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memory.record",
            ),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="repository",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="memory.repository"),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(fields=["repository", "is_file", "subject"], name="search_subject"),
        ),
        migrations.AddConstraint(
            model_name="searchterm",
            constraint=models.UniqueConstraint(fields=("repository", "term"), name="one_count_of_a_term"),
        ),
        migrations.RunPython(full_text.create, full_text.drop),
    ]

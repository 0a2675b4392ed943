from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_merges"),
    ]

    operations = [
        migrations.AddField(
            model_name="storefile",
            name="has_secret",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="anchor",
            index=models.Index(
                condition=models.Q(("drifted", None)), fields=["repository"], name="anchor_unknown"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=[
                    "repository",
                    "status",
                    "kind",
                    "valid_to",
                    "valid_from",
                    "scope",
                    "trust",
                    "digest",
                    "edited",
                    "contested",
                    "drifted",
                    "orphaned",
                    "key",
                ],
                name="record_standing",
            ),
        ),
        migrations.AddIndex(
            model_name="storefile",
            index=models.Index(
                condition=models.Q(("has_secret", True)), fields=["repository"], name="file_has_secret"
            ),
        ),
    ]

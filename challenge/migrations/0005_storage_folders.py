"""Gives each challenge a folder of its own in storage. The files that it already has keep their keys."""

from typing import Any

from django.db import migrations, models

import challenge.models.challenges

UNCHECKED = "An earlier version erased the files. It left refused uploads, and a bucket's older versions."


def fill(apps: Any, schema_editor: Any) -> None:
    for row in apps.get_model("challenge", "Challenge").objects.all():
        row.storage_folder = challenge.models.challenges.new_storage_folder()  # The default is the same for all rows.
        if row.purged_at:
            row.purge_remainder = [UNCHECKED]
        row.save(update_fields=["storage_folder", "purge_remainder"])


class Migration(migrations.Migration):
    dependencies = [("challenge", "0004_declarations_and_attachments")]

    operations = [
        migrations.AddField(
            model_name="challenge",
            name="storage_folder",
            field=models.CharField(
                default=challenge.models.challenges.new_storage_folder, editable=False, max_length=16
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="purge_remainder",
            field=models.JSONField(default=list, editable=False, help_text="Sentences on what erasing has left."),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]

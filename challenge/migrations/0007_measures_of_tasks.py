"""Adds what ranks a task, and what its check knows. The checks of stored tasks go on knowing no labels."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("challenge", "0006_above_mean_help"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="known_labels",
            field=models.JSONField(
                default=dict, editable=False, help_text="What the check knows. See services/known_labels.py."
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="mean_over",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "Nothing: score all documents together"),
                    ("documents", "Documents"),
                    ("datasets", "Datasets"),
                ],
                default="",
                help_text="Score each document or each dataset alone, and rank by the mean.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="rank_by",
            field=models.JSONField(
                blank=True,
                default=str,
                help_text="A measure's name, or weights by name. Empty: the format's first measure.",
            ),
        ),
        migrations.AddField(model_name="task", name="secret_labels", field=models.BooleanField(default=True)),
        migrations.AlterField(
            model_name="task",
            name="secret_labels",
            field=models.BooleanField(
                default=False,
                help_text="Otherwise the check refuses a run with a class or type that neither the gold nor the training data has, and lists those that they have.",
                verbose_name="keep the gold's labels secret",
            ),
        ),
    ]

"""Lets an evaluation hold the scores of any measure. Stored ones stay as they are."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0003_hidden_in_older_editions"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="scores",
            field=models.JSONField(default=list, help_text="As `stored_scores` writes them. Release 0.1 stored none."),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="counts",
            field=models.JSONField(help_text="The evidence for each document, as `scoring.Evidence` writes it."),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="f1",
            field=models.FloatField(help_text="The format's primary F1, unrounded.", null=True),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="precision",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="evaluation",
            name="recall",
            field=models.FloatField(null=True),
        ),
    ]

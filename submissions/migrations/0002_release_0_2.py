"""From release 0.1 to 0.2."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from submissions.migrations._editions_of_0_1 import hide_in_older_editions


class Migration(migrations.Migration):
    dependencies = [
        ("challenge", "0002_release_0_2"),
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Inbox",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32, unique=True)),
                ("host", models.CharField(max_length=255)),
                (
                    "settled_until",
                    models.DateTimeField(help_text="Every upload that arrived there before this is settled."),
                ),
                ("reported_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="after_answers",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its team had seen the answers or results by then, though the clock said that it was in time.",
            ),
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(help_text="The upload's key in its inbox.", max_length=80, unique=True)),
                ("repeated", models.BooleanField(default=False)),
                ("declaration_ignored", models.BooleanField(default=False)),
                (
                    "status",
                    models.PositiveSmallIntegerField(
                        help_text="The HTTP status that a sender who waited would have got."
                    ),
                ),
                ("code", models.CharField(blank=True, max_length=80)),
                ("detail", models.TextField(blank=True)),
                (
                    "typed",
                    models.JSONField(default=dict, help_text="A refused form's values by field, to fill it in again."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="submissions.run"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TurnedAway",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("disk_full", "The disk was full"),
                            ("connections", "The site had too many connections"),
                            ("team_limit", "The team was sending too much at once"),
                            ("fault", "The site failed on the upload"),
                        ],
                        max_length=15,
                    ),
                ),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("uploads", models.PositiveIntegerField()),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turned_away", to="challenge.task"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.team"
                    ),
                ),
            ],
            options={
                "ordering": ["first_at", "pk"],
            },
        ),
        migrations.AddField(
            model_name="edition",
            name="unlisted",
            field=models.JSONField(default=list, help_text="The runs that later editions hid."),
        ),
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
        migrations.CreateModel(
            name="NoteFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "work",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="none",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("held_until", models.DateTimeField(editable=False, null=True)),
                ("error", models.TextField(blank=True, editable=False)),
                (
                    "evaluation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="submissions.evaluation"
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="challenge.storedfile",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="evaluation",
            name="base",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="submissions.evaluation"
            ),
        ),
        migrations.CreateModel(
            name="OutsideResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("measure", models.CharField(max_length=50)),
                ("total", models.FloatField()),
                (
                    "values",
                    models.JSONField(
                        default=dict, help_text="By document, for all, some or none. Their mean is the total."
                    ),
                ),
                ("gold_key", models.CharField(help_text="The ids of the dataset versions.", max_length=400)),
                ("scorer_version", models.CharField(blank=True, max_length=80)),
                ("source", models.CharField(choices=[("judge", "Judge"), ("import", "Import")], max_length=10)),
                ("created_at", models.DateTimeField()),
                ("replaced_at", models.DateTimeField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outside_results",
                        to="submissions.run",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="evaluation",
            name="outside_results",
            field=models.ManyToManyField(related_name="evaluations", to="submissions.outsideresult"),
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=255)),
                ("scorer_version", models.CharField(blank=True, max_length=80)),
                ("seen_at", models.DateTimeField()),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="judges", to="challenge.task"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("task", "host"), name="one_judge_per_host")],
            },
        ),
        migrations.CreateModel(
            name="Judging",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=255)),
                ("measures", models.JSONField(help_text="The names of those that the judge is to give.")),
                ("gold_key", models.CharField(max_length=400)),
                ("scorer_version", models.CharField(blank=True, max_length=80)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("taken_out", "Failed, and the run lost its slot"),
                            ("void", "Given up"),
                        ],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("claimed_at", models.DateTimeField()),
                ("held_until", models.DateTimeField()),
                ("cause", models.TextField(blank=True, help_text="Why it failed. For organizers only.")),
                ("output", models.TextField(blank=True, help_text="What the script printed. It may quote the gold.")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="judgings", to="submissions.run"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "held")), fields=("run",), name="one_claim_per_run"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="outsideresult",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaced_at", None)),
                fields=("run", "measure", "gold_key", "scorer_version"),
                name="one_outside_result_per_run",
            ),
        ),
        migrations.CreateModel(
            name="BlindCode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=20, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="ScoreImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_name", models.CharField(max_length=255)),
                ("values", models.JSONField()),
                ("problems", models.JSONField(default=list, help_text="Warnings. They may quote the table's cells.")),
                (
                    "gold_key",
                    models.CharField(
                        help_text="The ids of the dataset versions that it was read against.", max_length=400
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("applied", "Applied"), ("dropped", "Dropped")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AlterModelOptions(
            name="rescore",
            options={"ordering": ["-pk"], "verbose_name": "correction"},
        ),
        migrations.AddField(
            model_name="rescore",
            name="fields_after",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="rescore",
            name="fields_before",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="rescore",
            name="reason",
            field=models.TextField(default="", help_text="A correction of the gold has its version's note instead."),
        ),
        migrations.AddField(
            model_name="rescore",
            name="signature",
            field=models.TextField(default="", help_text="That of the corrected scorer, apart from what ranks."),
        ),
        migrations.AddField(
            model_name="rescore",
            name="task",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="rescores", to="challenge.task"
            ),
        ),
        migrations.AlterField(
            model_name="rescore",
            name="dataset",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="rescores", to="challenge.dataset"
            ),
        ),
        migrations.AlterField(
            model_name="rescore",
            name="version",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="challenge.datasetversion"
            ),
        ),
        migrations.AddConstraint(
            model_name="rescore",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("task",), name="one_open_scorer_correction"
            ),
        ),
        migrations.AddConstraint(
            model_name="rescore",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("dataset__isnull", False), ("task", None), ("version__isnull", False)),
                    models.Q(("dataset", None), ("task__isnull", False), ("version", None)),
                    _connector="OR",
                ),
                name="corrects_gold_or_scorer",
            ),
        ),
        migrations.AddField(
            model_name="blindcode",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="blind_code", to="submissions.run"
            ),
        ),
        migrations.AddField(
            model_name="scoreimport",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="score_imports", to="challenge.task"
            ),
        ),
        migrations.AddConstraint(
            model_name="scoreimport",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("task",), name="one_open_import"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="chosen",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Its team marked it as the one that ranks."
            ),
        ),
        migrations.CreateModel(
            name="Paper",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=300)),
                ("authors", models.CharField(max_length=1000)),
                ("link", models.URLField(blank=True, max_length=500)),
                (
                    "may_publish",
                    models.BooleanField(default=False, help_text="Its team agrees that anyone may read it."),
                ),
                (
                    "sent_at",
                    models.DateTimeField(
                        help_text="When its first version arrived. This decides whether it is in time."
                    ),
                ),
                (
                    "replaced_at",
                    models.DateTimeField(blank=True, help_text="When its PDF or link last changed.", null=True),
                ),
                (
                    "ruling",
                    models.CharField(
                        blank=True,
                        choices=[("", "None"), ("accepted", "Accepted"), ("rejected", "Rejected")],
                        default="",
                        help_text="An organizer's.",
                        max_length=10,
                    ),
                ),
                ("ruling_reason", models.TextField(blank=True)),
                (
                    "code",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="challenge.storedfile",
                    ),
                ),
                (
                    "pdf",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="challenge.storedfile",
                    ),
                ),
                (
                    "team",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="paper", to="challenge.team"
                    ),
                ),
            ],
            options={
                "ordering": ["title", "pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("pdf__isnull", False), models.Q(("link", ""), _negated=True), _connector="OR"
                        ),
                        name="paper_pdf_or_link",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredBundle",
            fields=[
                (
                    "edition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="submissions.edition",
                    ),
                ),
                (
                    "made_from",
                    models.CharField(
                        help_text="A hash of the edition's build, and of what is hidden in it.", max_length=64
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="edition",
            name="pair_tests",
            field=models.BinaryField(default=bytes, help_text="The tests of every two runs, as numpy arrays."),
        ),
        migrations.RunPython(hide_in_older_editions, migrations.RunPython.noop),
    ]

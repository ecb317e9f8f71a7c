"""From release 0.1 to 0.2."""

from typing import Any

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import challenge.models.challenges
from challenge.migrations._audit_of_0_1 import fill_references

UNCHECKED = "An earlier version erased the files. It left refused uploads, and a bucket's older versions."


def give_each_challenge_a_folder(apps: Any, schema_editor: Any) -> None:
    """Give each challenge a folder of its own in storage. The files that it already has keep their keys."""
    for row in apps.get_model("challenge", "Challenge").objects.all():
        row.storage_folder = challenge.models.challenges.new_storage_folder()  # The default is the same for all rows.
        if row.purged_at:
            row.purge_remainder = [UNCHECKED]
        row.save(update_fields=["storage_folder", "purge_remainder"])


def give_each_version_a_set(apps: Any, schema_editor: Any) -> None:
    """Move each version's documents to a set of their own, which can be saved before the version is."""
    DatasetVersion = apps.get_model("challenge", "DatasetVersion")
    Document = apps.get_model("challenge", "Document")
    DocumentSet = apps.get_model("challenge", "DocumentSet")
    for version_id in list(DatasetVersion.objects.values_list("pk", flat=True)):
        document_set = DocumentSet.objects.create()
        DatasetVersion.objects.filter(pk=version_id).update(document_set=document_set)
        Document.objects.filter(version=version_id).update(document_set=document_set)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


def set_of_version(null: bool) -> Any:
    return models.OneToOneField(
        null=null, on_delete=django.db.models.deletion.PROTECT, related_name="version", to="challenge.documentset"
    )


def set_of_document(null: bool) -> Any:
    return models.ForeignKey(
        null=null,
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name="documents",
        to="challenge.documentset",
    )


def check_constraints(apps: Any, schema_editor: Any) -> None:
    """Run the checks that changed rows have left pending, since PostgreSQL builds no index before that."""
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("challenge", "0001_initial"), ("submissions", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="account",
            field=models.CharField(blank=True, editable=False, max_length=254),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="details",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="key",
            field=models.CharField(default="", max_length=60),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="person_name",
            field=models.CharField(blank=True, editable=False, max_length=150),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="subject_id",
            field=models.PositiveBigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="subject_type",
            field=models.CharField(blank=True, help_text="A model, such as submissions.run.", max_length=60),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="team_name",
            field=models.CharField(blank=True, editable=False, max_length=80),
        ),
        migrations.AddField(
            model_name="download",
            name="account",
            field=models.CharField(blank=True, editable=False, max_length=254),
        ),
        migrations.AddField(
            model_name="download",
            name="agreement_ids",
            field=models.JSONField(default=list, editable=False, help_text="Those that its datasets needed then."),
        ),
        migrations.AddField(
            model_name="download",
            name="person_name",
            field=models.CharField(blank=True, editable=False, max_length=150),
        ),
        migrations.AddField(
            model_name="download",
            name="team_name",
            field=models.CharField(blank=True, editable=False, max_length=80),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("is_folder", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="AttachmentCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("gold_key", models.CharField(max_length=64)),
                ("finding", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="answer_items",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="background_count",
            field=models.PositiveIntegerField(default=0, help_text="Those of the documents that are not scored."),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="declaration",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="has_all_texts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="is_read",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="release_faults",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="datasetversion",
            name="release_kinds",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="document",
            name="answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="document",
            name="background",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="identity",
            field=models.CharField(blank=True, default="", max_length=32),
        ),
        migrations.AddField(
            model_name="package",
            name="attachments",
            field=models.ManyToManyField(related_name="packaged_in", to="challenge.storedfile"),
        ),
        migrations.AddField(
            model_name="release",
            name="agreements",
            field=models.ManyToManyField(
                blank=True,
                help_text="Needed beside those of its datasets.",
                related_name="releases",
                to="challenge.agreement",
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="until",
            field=models.ForeignKey(
                blank=True,
                help_text="From then on nobody can download it. Empty: it stays open.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="closing_releases",
                to="challenge.milestone",
                verbose_name="closes at",
            ),
        ),
        migrations.AlterField(
            model_name="release",
            name="datasets",
            field=models.ManyToManyField(blank=True, related_name="releases", to="challenge.dataset"),
        ),
        migrations.AlterField(
            model_name="release",
            name="files",
            field=models.JSONField(blank=True, default=list, verbose_name="kinds of file"),
        ),
        migrations.AddField(
            model_name="attachment",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="challenge.storedfile"
            ),
        ),
        migrations.AddField(
            model_name="attachment",
            name="release",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="attachments", to="challenge.release"
            ),
        ),
        migrations.AddField(
            model_name="attachmentcheck",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.storedfile"
            ),
        ),
        migrations.AddField(
            model_name="attachmentcheck",
            name="task",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.task"),
        ),
        migrations.AddConstraint(
            model_name="attachment",
            constraint=models.UniqueConstraint(fields=("release", "name"), name="one_attachment_per_name"),
        ),
        migrations.AddConstraint(
            model_name="attachmentcheck",
            constraint=models.UniqueConstraint(fields=("file", "task"), name="one_check_per_attachment_and_task"),
        ),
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
        migrations.AlterField(
            model_name="task",
            name="above_mean_only",
            field=models.BooleanField(
                default=False,
                help_text="The others count in the mean, median and spread. Older editions follow with the next correction.",
                verbose_name="list only teams above the mean",
            ),
        ),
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
        # The tasks of release 0.1 go on accepting any label.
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
        migrations.CreateModel(
            name="DatasetJob",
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
                ("action", models.CharField(max_length=100)),
                ("title", models.TextField()),
                ("arguments", models.JSONField()),
                ("created_at", models.DateTimeField()),
                ("step", models.TextField(blank=True)),
                ("refusal", models.JSONField(default=list)),
                ("message", models.TextField(blank=True)),
                ("next_url", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dataset_jobs",
                        to="challenge.challenge",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="challenge.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="task",
            name="outside_measures",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The fields of each `OutsideMeasure`, in the order in which they are shown.",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="scorer_versions",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="For each outside measure that has results, the version that is in use.",
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_authors",
            field=models.JSONField(blank=True, default=list, verbose_name="authors"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_doi",
            field=models.CharField(blank=True, help_text="Such as 10.1234/abcd.", max_length=200, verbose_name="DOI"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_title",
            field=models.CharField(blank=True, help_text="Of the paper to cite.", max_length=300, verbose_name="title"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_url",
            field=models.CharField(blank=True, max_length=500, verbose_name="URL"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_venue",
            field=models.CharField(blank=True, max_length=300, verbose_name="journal or proceedings"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="citation_year",
            field=models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="year"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="contact",
            field=models.EmailField(
                blank=True,
                help_text="Shown to everyone, on the challenge's pages and in its mail.",
                max_length=254,
                verbose_name="contact address",
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="logo",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="challenge.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="take_inquiries",
            field=models.BooleanField(
                default=False, help_text="Teams can ask you on the site. You answer in private, or for all teams."
            ),
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(help_text="Used in addresses and in the definition file, such as test-data."),
                ),
                ("title", models.CharField(blank=True, help_text="Empty: made from the name.", max_length=200)),
                (
                    "text",
                    models.TextField(help_text="Markdown. Quote no notes: its readers need not have signed anything."),
                ),
                (
                    "audience",
                    models.CharField(
                        choices=[("public", "Everyone"), ("participants", "Participants only")],
                        default="public",
                        max_length=15,
                        verbose_name="who sees it",
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=0, help_text="Its place among the pages: lowest first."),
                ),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="challenge.challenge"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PageImage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="challenge.storedfile"
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="images", to="challenge.page"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Inquiry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked_at", models.DateTimeField()),
                ("text", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("answered", "Answered in private"),
                            ("published", "Published"),
                            ("closed", "Closed without an answer"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("answer", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                ("published_question", models.TextField(blank=True)),
                ("published_answer", models.TextField(blank=True)),
                ("published_at", models.DateTimeField(null=True)),
                ("corrected_at", models.DateTimeField(null=True)),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="inquiries", to="challenge.challenge"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="inquiries", to="challenge.team"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "inquiries",
                "ordering": ["-pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("published_at__isnull", False), ("status", "published")),
                            models.Q(models.Q(("status", "published"), _negated=True), ("published_at__isnull", True)),
                            _connector="OR",
                        ),
                        name="inquiry_is_published_at_a_time",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("challenge", "name"), name="one_page_per_name"),
        ),
        migrations.AddConstraint(
            model_name="pageimage",
            constraint=models.UniqueConstraint(fields=("page", "name"), name="one_image_per_name"),
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(help_text="Used in addresses and in the definition file, such as test-data."),
                ),
                ("title", models.CharField(blank=True, help_text="Empty: made from the name.", max_length=200)),
                (
                    "by",
                    models.CharField(
                        choices=[
                            ("mean", "The mean of each team's scores"),
                            ("mean-rank", "The mean of each team's ranks"),
                        ],
                        default="mean",
                        help_text="Take ranks if the tasks' scores are on different scales.",
                        max_length=10,
                        verbose_name="rank by",
                    ),
                ),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="challenge.challenge"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RankedTask",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("weight", models.FloatField(default=1)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="challenge.task"
                    ),
                ),
                (
                    "ranking",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ranked_tasks", to="challenge.ranking"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="ranking",
            constraint=models.UniqueConstraint(fields=("challenge", "name"), name="one_ranking_per_name"),
        ),
        migrations.AddConstraint(
            model_name="rankedtask",
            constraint=models.UniqueConstraint(fields=("ranking", "task"), name="each_task_once_in_a_ranking"),
        ),
        migrations.AddConstraint(
            model_name="rankedtask",
            constraint=models.CheckConstraint(condition=models.Q(("weight__gt", 0)), name="weights_are_positive"),
        ),
        migrations.AddField(
            model_name="challenge",
            name="papers_due",
            field=models.ForeignKey(
                blank=True,
                help_text="Setting it asks each team for a paper on its system.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="challenge.milestone",
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="papers_required",
            field=models.BooleanField(
                default=False, help_text="Once the papers are due, teams that sent none are shown as unofficial."
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="max_runs_per_day",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Within the total above. A day ends at midnight in the challenge's time zone. Empty: no daily limit.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="runs per team and day",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="ranked_run",
            field=models.CharField(
                choices=[
                    ("best", "Its best run"),
                    ("last", "Its last run"),
                    ("chosen", "The run that it chooses, or else its last"),
                ],
                default="best",
                max_length=10,
                verbose_name="a team ranks by",
            ),
        ),
        migrations.AlterField(
            model_name="storedfile",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("dataset", "Dataset"),
                    ("release", "Release"),
                    ("attachment", "Attachment"),
                    ("image", "Image"),
                    ("evidence", "Evidence"),
                    ("run", "Run"),
                    ("paper", "Paper"),
                    ("waiting", "Waiting"),
                    ("notes", "Notes"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Attestation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("account", models.CharField(blank=True, editable=False, max_length=254)),
                ("person_name", models.CharField(blank=True, editable=False, max_length=150)),
                ("team_name", models.CharField(blank=True, editable=False, max_length=80)),
                ("at", models.DateTimeField()),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="RegistrationQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.SlugField(help_text="Used in addresses and in the definition file, such as test-data."),
                ),
                ("title", models.CharField(blank=True, help_text="Empty: made from the name.", max_length=200)),
                ("choices", models.JSONField(blank=True, default=list)),
                ("multiple", models.BooleanField(default=False, verbose_name="several answers allowed")),
                (
                    "required",
                    models.BooleanField(default=False, help_text="No new team can register without answering it."),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
        migrations.RemoveConstraint(
            model_name="signature",
            name="one_live_signature",
        ),
        migrations.AddField(
            model_name="agreement",
            name="asked_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="agreement",
            name="destroy_by",
            field=models.ForeignKey(
                blank=True,
                help_text="The agreement ends then: its data closes, and all who downloaded it are asked to attest that their copies are destroyed. Empty: it does not end.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="ending_agreements",
                to="challenge.milestone",
                verbose_name="destroy copies by",
            ),
        ),
        migrations.AddField(
            model_name="agreement",
            name="times_asked",
            field=models.PositiveSmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="challenge",
            name="archive_offers_data",
            field=models.BooleanField(
                default=False,
                help_text="They need no team. Where teams need approval, their signatures are reviewed instead.",
                verbose_name="once archived, offer the data to new signers",
            ),
        ),
        migrations.AddField(
            model_name="signature",
            name="for_archive",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="team",
            name="answers",
            field=models.JSONField(
                blank=True, default=dict, help_text="To the registration questions, by their names."
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="affiliation",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AlterField(
            model_name="download",
            name="team",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="downloads",
                to="challenge.team",
            ),
        ),
        migrations.AddConstraint(
            model_name="signature",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["pending", "accepted"])),
                fields=("version", "user", "for_archive"),
                name="one_live_signature",
            ),
        ),
        migrations.AddField(
            model_name="attestation",
            name="agreement",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="attestations", to="challenge.agreement"
            ),
        ),
        migrations.AddField(
            model_name="attestation",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="attestations", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="registrationquestion",
            name="challenge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="registration_questions",
                to="challenge.challenge",
            ),
        ),
        migrations.AddConstraint(
            model_name="registrationquestion",
            constraint=models.UniqueConstraint(fields=("challenge", "name"), name="one_registrationquestion_per_name"),
        ),
        migrations.AddField(
            model_name="task",
            name="majority_vote",
            field=models.PositiveSmallIntegerField(
                blank=True,
                default=0,
                help_text="How many top teams vote in an unranked row of the final results: 3 to 25, or 0 for no such row.",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="test",
            field=models.CharField(
                blank=True,
                choices=[
                    ("auto", "Automatic: bootstrap, or randomization with few documents"),
                    ("bootstrap", "Bootstrap"),
                    ("randomization", "Randomization"),
                ],
                default="auto",
                help_text="Where the results’ p-values come from. Intervals always come from the bootstrap.",
                max_length=15,
                verbose_name="significance test",
            ),
        ),
        migrations.CreateModel(
            name="DocumentSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pending_since", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField("datasetversion", "document_set", set_of_version(null=True)),
        migrations.AddField("document", "document_set", set_of_document(null=True)),
        migrations.RunPython(give_each_version_a_set),
        migrations.AlterField("datasetversion", "document_set", set_of_version(null=False)),
        migrations.AlterField("document", "document_set", set_of_document(null=False)),
        migrations.RemoveField("document", "version"),
        migrations.AddIndex("document", models.Index(fields=["document_set", "identity"], name="documents_by_text")),
        migrations.RunPython(give_each_challenge_a_folder),
        migrations.RunPython(fill_references),
        migrations.RunPython(check_constraints),
    ]

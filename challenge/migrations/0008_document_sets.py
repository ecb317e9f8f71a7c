"""Moves each version's documents to a set of their own, which can be saved before the version is."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def give_each_version_a_set(apps: Any, schema_editor: Any) -> None:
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


class Migration(migrations.Migration):
    dependencies = [("challenge", "0007_measures_of_tasks")]

    operations = [
        migrations.CreateModel(
            name="DocumentSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pending_since", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField("datasetversion", "document_set", set_of_version(null=True)),
        migrations.AddField("document", "document_set", set_of_document(null=True)),
        migrations.RemoveIndex("document", "documents_by_text"),
        migrations.RunPython(give_each_version_a_set),
        migrations.AlterField("datasetversion", "document_set", set_of_version(null=False)),
        migrations.AlterField("document", "document_set", set_of_document(null=False)),
        migrations.RemoveField("document", "version"),
        migrations.AddIndex("document", models.Index(fields=["document_set", "identity"], name="documents_by_text")),
    ]

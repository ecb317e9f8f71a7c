"""Datasets, their uploaded versions, and the documents in each version."""

from django.db import models

from challenge.models.agreements import Agreement
from challenge.models.setup_items import SetupItem


class Dataset(SetupItem):
    """A named set of documents with their annotations. Releases hand it out, and tasks are scored on it."""

    source = models.CharField(max_length=80, blank=True, help_text="Where the notes come from, for corpus tables.")
    part = models.CharField(max_length=80, blank=True, help_text="Such as train, dev or test, for corpus tables.")
    agreements = models.ManyToManyField(Agreement, blank=True, related_name="datasets")
    current = models.ForeignKey("DatasetVersion", models.RESTRICT, null=True, editable=False, related_name="+")

    @property
    def version(self) -> "DatasetVersion":
        """The version in use. `current` is empty only inside the transaction that creates the dataset."""
        assert self.current is not None
        return self.current


class DatasetVersion(models.Model):
    """One upload of a dataset. Never edited. `kinds` lists its kinds of file, such as `["ann", "txt"]`."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    file = models.ForeignKey("StoredFile", models.RESTRICT, related_name="+")
    kinds = models.JSONField("kinds of file", default=list)
    changed_kinds = models.JSONField(default=list, help_text="Those that differ from the version that was in use.")
    document_count = models.PositiveIntegerField("documents")
    note = models.TextField("change note", blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_dataset_version_per_number")]

    def __str__(self) -> str:
        return f"{self.dataset.name} v{self.number}"


class Document(models.Model):
    """One text of a dataset version, and the kinds of file that it has there.

    The hash finds the same text under another name.
    """

    version = models.ForeignKey(DatasetVersion, models.CASCADE, related_name="documents")
    name = models.TextField()
    text_hash = models.CharField(max_length=64)
    kinds = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


def prefetched_datasets() -> list["models.Prefetch[str] | str"]:
    """Return the prefetches that load a release's or task's datasets with all that policy reads of them."""
    return [models.Prefetch("datasets", Dataset.objects.select_related("current__file")), "datasets__agreements"]

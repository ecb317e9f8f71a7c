"""Datasets, their uploaded versions, and the documents in each version."""

from collections.abc import Iterable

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
        self.current.dataset = self  # Or reading it would cost a query.
        return self.current


class DocumentSet(models.Model):
    """The documents of one dataset version. There may be a million, so they are saved before the edit that adds it.

    `pending_since` is set while the set waits for that edit.
    """

    pending_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Document set {self.pk}"


class DatasetVersion(models.Model):
    """A dataset's file with the declaration of its parts. Never edited: another declaration is another version.

    The other fields say what reading it found. `kinds` lists its kinds of file, such as `["ann", "txt"]`, and
    `release_kinds` all that a release may ask for, such as `ann:entities` too. `release_faults` says, by kind, why
    that cannot be released. `answer_items` has every key of its documents' `answers`. A version that release 0.1
    stored lacks these until `services/stored_datasets.py` has read it and set `is_read`.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    file = models.ForeignKey("StoredFile", models.RESTRICT, related_name="+")
    document_set = models.OneToOneField(DocumentSet, models.PROTECT, related_name="version")
    declaration = models.JSONField(default=dict)
    is_read = models.BooleanField(default=False)
    kinds = models.JSONField("kinds of file", default=list)
    release_kinds = models.JSONField(default=list)
    release_faults = models.JSONField(default=dict)
    answer_items = models.JSONField(default=list)
    changed_kinds = models.JSONField(default=list, help_text="Those that differ from the version that was in use.")
    document_count = models.PositiveIntegerField("documents")
    background_count = models.PositiveIntegerField(default=0, help_text="Those of the documents that are not scored.")
    has_all_texts = models.BooleanField(default=False)
    note = models.TextField("change note", blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_dataset_version_per_number")]

    def __str__(self) -> str:
        return f"{self.dataset.name} v{self.number}"

    @property
    def documents(self) -> "models.QuerySet[Document]":
        return Document.objects.filter(document_set=self.document_set_id)

    @property
    def scored_count(self) -> int:
        """How many documents are scored. Teams must not learn this before the results."""
        return self.document_count - self.background_count

    def faults_of(self, kinds: Iterable[str]) -> list[str]:
        """Return the reasons, each once, why these kinds of file cannot be released."""
        faults = []
        for kind in kinds:
            faults += self.release_faults.get(kind, [])
        return list(dict.fromkeys(faults))


class DocumentQuerySet(models.QuerySet["Document"]):
    def text_hashes(self) -> set[str]:
        """Return a hash of each text. A document without a text stands by its id."""
        return {identity or text_hash for identity, text_hash in self.values_list("identity", "text_hash")}


class Document(models.Model):
    """One text of a dataset version, and the kinds of file that it has there.

    `identity` is a hash that finds the same text under another name, whatever its white space and letter case. It is
    empty if there is no text. `answers` has a short hash of each item of its answers: `{"column:label": "5f0c2a91"}`.
    """

    document_set = models.ForeignKey(DocumentSet, models.CASCADE, related_name="documents", db_index=False)
    name = models.TextField()
    text_hash = models.CharField(max_length=64)
    kinds = models.JSONField(default=list)
    identity = models.CharField(max_length=32, blank=True, default="")
    answers = models.JSONField(default=dict)
    background = models.BooleanField(default=False)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["document_set", "identity"], name="documents_by_text")]

    def __str__(self) -> str:
        return self.name


def prefetched_datasets() -> list["models.Prefetch[str] | str"]:
    """Return the prefetches that load a release's or task's datasets with all that policy reads of them."""
    return [models.Prefetch("datasets", Dataset.objects.select_related("current__file")), "datasets__agreements"]

"""Releases of data, the zips that are built for them, and the log of downloads."""

from datetime import datetime

from django.db import models
from django.urls import reverse

from challenge.models.agreements import Agreement
from challenge.models.audit import PersonAtTheTime
from challenge.models.datasets import Dataset, DatasetVersion, prefetched_datasets
from challenge.models.files import StoredFile
from challenge.models.setup_items import SetupItem


class ReleaseQuerySet(models.QuerySet["Release"]):
    def with_related(self) -> "ReleaseQuerySet":
        """Load each release's milestones, datasets and attachments too, so that policy needs no further queries."""
        return self.select_related("at", "until").prefetch_related(*prefetched_datasets(), "agreements", "attachments")


class Release(SetupItem):
    """An offer to approved teams, from a milestone on, of some kinds of file from some datasets, and attachments.

    `at` is the milestone, so the instant is `release.at.at`. `files` lists the kinds, such as `["txt"]`.
    """

    description = models.TextField(blank=True, help_text="Markdown.")
    datasets = models.ManyToManyField(Dataset, blank=True, related_name="releases")
    files = models.JSONField("kinds of file", default=list, blank=True)
    agreements = models.ManyToManyField(
        Agreement, blank=True, related_name="releases", help_text="Needed beside those of its datasets."
    )
    at = models.ForeignKey("Milestone", models.RESTRICT, related_name="releases", verbose_name="opens at")
    until = models.ForeignKey(
        "Milestone",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="closing_releases",
        verbose_name="closes at",
        help_text="From then on nobody can download it. Empty: it stays open.",
    )
    retracted_at = models.DateTimeField(null=True, editable=False)
    retraction_reason = models.TextField(blank=True, editable=False)

    objects = ReleaseQuerySet.as_manager()

    @property
    def versions(self) -> list[DatasetVersion]:
        """The version in use of each of its datasets."""
        return [dataset.version for dataset in self.datasets.all()]

    @property
    def closes_at(self) -> datetime | None:
        return self.until.at if self.until else None

    @property
    def download_url(self) -> str:
        return reverse("download", args=[self.challenge.slug, self.name])


class Package(models.Model):
    """A release's zip as built from particular dataset versions, so a download says for ever what it held.

    `key` is a hash of the kinds of file, versions and attachments. It tells whether the zip matches the release.
    """

    release = models.ForeignKey(Release, models.CASCADE, related_name="packages")
    key = models.CharField(max_length=64)
    versions = models.ManyToManyField(DatasetVersion, related_name="packages")
    kinds = models.JSONField()
    attachments = models.ManyToManyField(StoredFile, related_name="packaged_in")
    file = models.ForeignKey("StoredFile", models.RESTRICT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "key"], name="one_package_per_content")]

    def __str__(self) -> str:
        return str(self.release)


class Download(PersonAtTheTime):
    """A record that a person fetched a package, for their team or, from an archive, for themselves. Never deleted."""

    package = models.ForeignKey(Package, models.PROTECT, related_name="downloads")
    user = models.ForeignKey("User", models.PROTECT, related_name="downloads")
    team = models.ForeignKey("Team", models.PROTECT, null=True, blank=True, related_name="downloads")
    at = models.DateTimeField()
    address = models.GenericIPAddressField("IP address", null=True, blank=True)
    agreement_ids = models.JSONField(default=list, editable=False, help_text="Those that its datasets needed then.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.user}: {self.package}"

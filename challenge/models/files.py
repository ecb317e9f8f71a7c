"""The rows that name the files in private storage."""

from typing import BinaryIO, cast

from django.core.files.storage import storages
from django.db import models


class StoredFile(models.Model):
    """A file in private storage, under a random key. Once `purged_at` is set, only this row is left."""

    class Purpose(models.TextChoices):
        DATASET = "dataset"
        RELEASE = "release"
        ATTACHMENT = "attachment"
        IMAGE = "image"  # The logo, or a picture on a page.
        EVIDENCE = "evidence"
        RUN = "run"
        PAPER = "paper"  # A team's PDF, or the archive of its code.
        WAITING = "waiting"  # A dataset that the worker has yet to read.
        NOTES = "notes"  # A run's notes for the error viewer.

    challenge = models.ForeignKey("Challenge", models.CASCADE, related_name="files")
    purpose = models.CharField(max_length=10, choices=Purpose)
    key = models.CharField(max_length=80, unique=True)
    name = models.CharField("original name", max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField("SHA-256", max_length=64, db_index=True)
    purged_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def open(self) -> BinaryIO:
        return cast(BinaryIO, storages["private"].open(self.key, "rb"))

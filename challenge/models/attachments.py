"""Files that a release carries beside its datasets, and what they were found to give away."""

from django.db import models


class Attachment(models.Model):
    """A file or a folder that a release carries as it is. A folder is stored as a zip of its files."""

    release = models.ForeignKey("Release", models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    is_folder = models.BooleanField(default=False)
    file = models.ForeignKey("StoredFile", models.RESTRICT, related_name="+")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["release", "name"], name="one_attachment_per_name")]

    def __str__(self) -> str:
        if self.is_folder:
            return f"{self.name}/"
        return self.name


class AttachmentCheck(models.Model):
    """Whether an attached file gives a task's answers away. Finding out is slow, so the outcome is stored.

    `gold_key` is a hash of the format, options and dataset versions that it was checked against. `finding` names the
    files at fault and the cure, and is empty if there are none.
    """

    file = models.ForeignKey("StoredFile", models.CASCADE, related_name="+")
    task = models.ForeignKey("Task", models.CASCADE, related_name="+")
    gold_key = models.CharField(max_length=64)
    finding = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "task"], name="one_check_per_attachment_and_task")]

    def __str__(self) -> str:
        return f"{self.file} for {self.task}"

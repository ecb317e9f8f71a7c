"""What the error viewer reads for a run on a large task."""

from django.db import models

from challenge.models import Job


class NoteFile(Job):
    """The job of writing every note of an evaluation, aligned with the gold, to a file that is quick to look into."""

    evaluation = models.OneToOneField("Evaluation", models.CASCADE, related_name="+")
    file = models.ForeignKey("challenge.StoredFile", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Notes of evaluation {self.evaluation_id}"

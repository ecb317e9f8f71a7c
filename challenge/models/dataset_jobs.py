"""Edits that have so much to read that the worker makes them."""

from django.db import models

from challenge.models.jobs import Job


class DatasetJob(Job):
    """A large upload, copy or check of a gold that an organizer has asked for, with how far it is and what came of it.

    `action` is the path of the function that makes the edit, and `arguments` has what the form said. `file` is the
    upload, for as long as it is needed. `step` says what the worker is doing. When it is done, either `refusal` has
    the causes, or `message`, `next_url` and `warnings` tell of the edit.
    """

    challenge = models.ForeignKey("Challenge", models.CASCADE, related_name="dataset_jobs")
    actor = models.ForeignKey("User", models.CASCADE, related_name="+")
    action = models.CharField(max_length=100)
    title = models.TextField()
    arguments = models.JSONField()
    file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField()
    step = models.TextField(blank=True)
    refusal = models.JSONField(default=list)
    message = models.TextField(blank=True)
    next_url = models.TextField(blank=True)
    warnings = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def has_ended(self) -> bool:
        return self.work in (Job.Work.DONE, Job.Work.FAILED)

    @property
    def has_succeeded(self) -> bool:
        return self.work == Job.Work.DONE and not self.refusal

    @property
    def state(self) -> str:
        if not self.has_ended:
            return "In progress"
        if self.has_succeeded:
            return "Done"
        return "Refused" if self.refusal else "Failed"

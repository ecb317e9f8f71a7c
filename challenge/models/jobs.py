"""What background work stores. `challenge.services.jobs` runs it."""

from django.db import models


class Job(models.Model):
    """The base of rows that stand for background work, with that work's state.

    The row is the truth: queue messages only wake a worker, and may repeat or vanish.
    """

    class Work(models.TextChoices):
        NONE = "none"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    work = models.CharField(max_length=10, choices=Work, default=Work.NONE, db_index=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    # Queued: no try starts before this. Running: the lease, after which another worker may take over.
    held_until = models.DateTimeField(null=True, editable=False)
    error = models.TextField(blank=True, editable=False)

    class Meta:
        abstract = True


class Heartbeat(models.Model):
    """When a worker on a machine last ran a task."""

    host = models.CharField(max_length=255, unique=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host

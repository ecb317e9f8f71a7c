"""The audit log."""

from django.db import models


class PersonAtTheTime(models.Model):
    """Who a record is about, as they were when it was made. A later address, name or team does not change it."""

    account = models.CharField(max_length=254, blank=True, editable=False)
    person_name = models.CharField(max_length=150, blank=True, editable=False)
    team_name = models.CharField(max_length=80, blank=True, editable=False)

    class Meta:
        abstract = True


class AuditEntry(PersonAtTheTime):
    """A record of who did what to which subject, when and why. Without a challenge, it concerns the whole site.

    `action` and `subject` are for people to read. Code goes by `key` and by the reference, `subject_type` with
    `subject_id`, which outlives the row that it names. The person is the subject's own, such as a signature's signer,
    or else the actor.

    `details` has what was so at the time. A look at protected data has the ids of the datasets and of the agreements
    that they needed, `{"datasets": [2], "agreements": [1]}`, and a signing has `{"status": "pending"}`.
    """

    class Key(models.TextChoices):
        """The keys that code looks for. Labels may be reworded; values are stored, and never change."""

        SIGNED = "agreement_signed", "agreement signed"
        ACCEPTED = "signature_accepted", "signature accepted"
        REJECTED = "signature_rejected", "signature rejected"
        REVOKED = "signature_revoked", "signature revoked"
        DATASET_FETCHED = "dataset_downloaded", "dataset downloaded"
        RELEASE_FETCHED = "release_fetched", "release downloaded by an organizer"
        DATA_PREVIEWED = "data_previewed", "first lines viewed"
        RUN_FETCHED = "run_downloaded", "run downloaded"
        ERRORS_VIEWED = "errors_viewed", "errors viewed"
        ERASED = "files_purged", "files purged"
        MEMBER_LEFT = "member_left", "member left"
        RUN_WITHDRAWN = "run_withdrawn", "run withdrawn"
        SLOT_GIVEN_BACK = "slot_given_back", "slot given back"

    challenge = models.ForeignKey("Challenge", models.PROTECT, null=True, blank=True, related_name="audit")
    actor = models.ForeignKey(
        "User", models.PROTECT, null=True, blank=True, related_name="+", help_text="Empty: a command or the worker."
    )
    at = models.DateTimeField()
    key = models.CharField(max_length=60, default="")
    action = models.CharField(max_length=60)
    subject = models.TextField()
    subject_type = models.CharField(max_length=60, blank=True, help_text="A model, such as submissions.run.")
    subject_id = models.PositiveBigIntegerField(null=True, blank=True)
    details = models.JSONField(default=dict, blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

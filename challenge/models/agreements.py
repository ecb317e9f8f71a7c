"""Data use agreements, their wordings, who has signed them, and who has destroyed the data."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from challenge.models.audit import PersonAtTheTime
from challenge.models.setup_items import SetupItem


class Agreement(SetupItem):
    """Terms that a person must sign to get the datasets that need them.

    Its text is in its versions. A signature of a version before `oldest_valid_version` no longer counts.
    `asked_at` and `times_asked` say when those who downloaded were last mailed to attest, and how often.
    """

    evidence = models.BooleanField(
        "needs evidence", default=False, help_text="Signers also upload a PDF, which a reviewer accepts or rejects."
    )
    oldest_valid_version = models.PositiveIntegerField(default=1, editable=False)
    destroy_by = models.ForeignKey(
        "Milestone",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="ending_agreements",
        verbose_name="destroy copies by",
        help_text="The agreement ends then: its data closes, and all who downloaded it are asked to attest that their "
        "copies are destroyed. Empty: it does not end.",
    )
    asked_at = models.DateTimeField(null=True, editable=False)
    times_asked = models.PositiveSmallIntegerField(default=0, editable=False)

    def get_absolute_url(self) -> str:
        return reverse("agreement", args=[self.challenge.slug, self.name])

    @property
    def current(self) -> "AgreementVersion":
        """The newest version, which is the one that people sign."""
        return self.versions.latest("number")


class AgreementVersion(models.Model):
    """One wording of an agreement. Never edited."""

    agreement = models.ForeignKey(Agreement, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    evidence = models.BooleanField(default=False, help_text="Whether signing this version needed evidence.")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["agreement", "number"], name="one_agreement_text_per_number")]

    def __str__(self) -> str:
        return f"{self.agreement}, version {self.number}"


class Signature(models.Model):
    """One person's signing of one version of an agreement, with the latest decision on it. Never deleted.

    `for_archive` marks one that was made outside an approved team, to get an archived challenge's data.
    """

    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting review"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        REVOKED = "revoked"

    version = models.ForeignKey(AgreementVersion, models.PROTECT, related_name="signatures")
    user = models.ForeignKey("User", models.PROTECT, related_name="signatures")
    name = models.CharField("typed name", max_length=150)
    evidence = models.ForeignKey("StoredFile", models.PROTECT, null=True, blank=True, related_name="+")
    signed_at = models.DateTimeField()
    for_archive = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status)
    decided_by = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["version", "user", "for_archive"],
                condition=Q(status__in=["pending", "accepted"]),
                name="one_live_signature",
            )
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.version}"


class Attestation(PersonAtTheTime):
    """A person's word that they have destroyed all that they had downloaded under an agreement. Never deleted.

    `person_name` is the name that they typed.
    """

    agreement = models.ForeignKey(Agreement, models.PROTECT, related_name="attestations")
    user = models.ForeignKey("User", models.PROTECT, related_name="attestations")
    at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.user}: {self.agreement}"

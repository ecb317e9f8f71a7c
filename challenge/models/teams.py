"""Teams, their members, and invitations to join them."""

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse


class Team(models.Model):
    """The people who enter a challenge together. Runs, limits and extensions belong to the team."""

    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting approval"
        APPROVED = "approved"
        REJECTED = "rejected"
        DISQUALIFIED = "disqualified"

    challenge = models.ForeignKey("Challenge", models.PROTECT, related_name="teams")
    name = models.CharField(max_length=80)
    affiliation = models.CharField(max_length=200, blank=True)
    pseudonym = models.CharField(max_length=80, blank=True, help_text="Shown in public results instead of the name.")
    answers = models.JSONField(default=dict, blank=True, help_text="To the registration questions, by their names.")
    status = models.CharField(max_length=15, choices=Status, default=Status.PENDING)
    status_reason = models.TextField(blank=True)
    created_at = models.DateTimeField()
    first_run_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("challenge", Lower("name"), name="one_team_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def public_name(self) -> str:
        """The name that public results show."""
        return self.pseudonym or self.name

    @property
    def members(self) -> "models.QuerySet[Membership]":
        """The memberships of those who are in the team now."""
        return self.memberships.filter(left_at=None).select_related("user")


class Membership(models.Model):
    """A person's time in a team. The row stays after they leave, as a record of who was in the team when."""

    challenge = models.ForeignKey("Challenge", models.PROTECT, related_name="memberships")
    team = models.ForeignKey(Team, models.PROTECT, related_name="memberships")
    user = models.ForeignKey("User", models.PROTECT, related_name="memberships")
    is_lead = models.BooleanField("lead", default=False)
    joined_at = models.DateTimeField()
    left_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["challenge", "user"], condition=Q(left_at=None), name="one_team_per_person"
            ),
            models.UniqueConstraint(fields=["team"], condition=Q(is_lead=True, left_at=None), name="one_lead_per_team"),
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class Invitation(models.Model):
    """An offer to join a team, mailed as a link that holds `token`. It is open until `closed_at` is set."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    token = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey("User", models.PROTECT, related_name="+")
    created_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True, help_text="When it was accepted or cancelled.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["team", "email"], condition=Q(closed_at=None), name="one_open_invitation")
        ]

    def __str__(self) -> str:
        return f"{self.email} to {self.team}"

    def get_absolute_url(self) -> str:
        return reverse("invitation", args=[self.team.challenge.slug, self.token])

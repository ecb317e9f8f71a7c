"""Who runs a challenge."""

from django.db import models

from challenge.models.challenges import Challenge


class Role(models.Model):
    """A person's place on a challenge's staff. An organizer may do everything; a reviewer decides on signatures."""

    class Kind(models.TextChoices):
        ORGANIZER = "organizer"
        REVIEWER = "reviewer", "Agreement reviewer"

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="roles")
    user = models.ForeignKey("User", models.PROTECT, related_name="roles")
    kind = models.CharField("role", max_length=10, choices=Kind)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["challenge", "user"], name="one_role_per_person")]

    def __str__(self) -> str:
        return f"{self.user} as {self.get_kind_display().lower()}"

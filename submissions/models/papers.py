"""The papers in which teams describe their systems."""

from django.db import models
from django.db.models import Q


class PaperQuerySet(models.QuerySet["Paper"]):
    def with_related(self) -> "PaperQuerySet":
        """Load what policy and pages read of each paper."""
        return self.select_related("team__challenge__papers_due", "pdf", "code")


class Paper(models.Model):
    """A team's system paper: a PDF, a link or both, and perhaps an archive of its code, which is only stored."""

    class Ruling(models.TextChoices):
        NONE = "", "None"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    team = models.OneToOneField("challenge.Team", models.PROTECT, related_name="paper")
    title = models.CharField(max_length=300)
    authors = models.CharField(max_length=1000)
    link = models.URLField(max_length=500, blank=True)
    pdf = models.ForeignKey("challenge.StoredFile", models.PROTECT, null=True, blank=True, related_name="+")
    code = models.ForeignKey("challenge.StoredFile", models.PROTECT, null=True, blank=True, related_name="+")
    may_publish = models.BooleanField(default=False, help_text="Its team agrees that anyone may read it.")
    sent_at = models.DateTimeField(help_text="When its first version arrived. This decides whether it is in time.")
    replaced_at = models.DateTimeField(null=True, blank=True, help_text="When its PDF or link last changed.")
    ruling = models.CharField(max_length=10, choices=Ruling, default="", blank=True, help_text="An organizer's.")
    ruling_reason = models.TextField(blank=True)

    objects = PaperQuerySet.as_manager()

    class Meta:
        ordering = ["title", "pk"]
        constraints = [models.CheckConstraint(condition=Q(pdf__isnull=False) | ~Q(link=""), name="paper_pdf_or_link")]

    def __str__(self) -> str:
        return f"Paper of {self.team}"

    @property
    def has_pdf(self) -> bool:
        """Whether it has a PDF that has not been erased."""
        return self.pdf is not None and self.pdf.purged_at is None

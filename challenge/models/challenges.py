"""A challenge and its settings."""

import secrets
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

from challenge.models.citations import Citation
from challenge.models.users import User
from challenge.times import in_words


@cache
def zone_names() -> frozenset[str]:
    """Return the names of the time zones that a challenge may use. Cached: listing them opens some 600 files."""
    return frozenset(available_timezones() - {"localtime", "Factory"})


def validate_timezone(name: str) -> None:
    """Refuse a name that is not a time zone's. A migration holds this function's path, so it must stay here."""
    if name not in zone_names():
        raise ValidationError(
            f"“{name}” is not a time zone. Use a name such as America/New_York, UTC, "
            "or Etc/GMT+12 for Anywhere on Earth."
        )


def new_storage_folder() -> str:
    """Return a name that no other challenge has, on any site. A migration holds this function's path."""
    return secrets.token_hex(8)


class Challenge(models.Model):
    """One shared task, such as i2b2 2010. Its timeline, data, tasks and teams all belong to it."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        PUBLIC = "public"
        ARCHIVED = "archived"

    slug = models.SlugField(unique=True, help_text="The challenge's name in addresses, such as i2b2-2010.")
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True, help_text="Markdown.")
    rules = models.TextField(blank=True, help_text="Markdown.")
    timezone = models.CharField("time zone", max_length=64, default="UTC", validators=[validate_timezone])
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    registration_opens = models.ForeignKey(
        "Milestone", models.RESTRICT, null=True, blank=True, related_name="+", help_text="Empty: open at once."
    )
    registration_closes = models.ForeignKey(
        "Milestone", models.RESTRICT, null=True, blank=True, related_name="+", help_text="Empty: the last deadline."
    )
    resources_due = models.ForeignKey(
        "Milestone",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The cut-off for public resources. Setting it ranks a public and a private track.",
    )
    papers_due = models.ForeignKey(
        "Milestone",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Setting it asks each team for a paper on its system.",
    )
    papers_required = models.BooleanField(
        default=False, help_text="Once the papers are due, teams that sent none are shown as unofficial."
    )
    approve_teams = models.BooleanField(default=True, help_text="New teams wait for an organizer's approval.")
    max_team_size = models.PositiveSmallIntegerField(null=True, blank=True, validators=[MinValueValidator(1)])
    whole_team_signs = models.BooleanField(
        default=False, help_text="Nobody in a team gets data or submits until every member has signed."
    )
    require_description = models.BooleanField(default=False, help_text="Each run must describe its system.")
    reminder_hours = models.PositiveSmallIntegerField(
        default=4, help_text="Teams with no counted run are reminded this long before a deadline. 0: never."
    )
    contact = models.EmailField(
        "contact address", blank=True, help_text="Shown to everyone, on the challenge's pages and in its mail."
    )
    take_inquiries = models.BooleanField(
        default=False, help_text="Teams can ask you on the site. You answer in private, or for all teams."
    )
    logo = models.ForeignKey("StoredFile", models.SET_NULL, null=True, editable=False, related_name="+")
    citation_title = models.CharField("title", max_length=300, blank=True, help_text="Of the paper to cite.")
    citation_authors = models.JSONField("authors", default=list, blank=True)
    citation_venue = models.CharField("journal or proceedings", max_length=300, blank=True)
    citation_year = models.PositiveSmallIntegerField("year", null=True, blank=True)
    citation_doi = models.CharField("DOI", max_length=200, blank=True, help_text="Such as 10.1234/abcd.")
    citation_url = models.CharField("URL", max_length=500, blank=True)
    archive_offers_data = models.BooleanField(
        "once archived, offer the data to new signers",
        default=False,
        help_text="They need no team. Where teams need approval, their signatures are reviewed instead.",
    )
    former_organizers = models.ManyToManyField(User, editable=False, related_name="+")
    storage_folder = models.CharField(max_length=16, default=new_storage_folder, editable=False)
    purged_at = models.DateTimeField(null=True, editable=False)
    purge_remainder = models.JSONField(default=list, editable=False, help_text="Sentences on what erasing has left.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("challenge", args=[self.slug])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def has_tracks(self) -> bool:
        """Whether runs are ranked in a public and a private track, by the resources that they use."""
        return self.resources_due_id is not None

    @property
    def logo_url(self) -> str | None:
        if self.logo_id is None:
            return None
        return reverse("logo", args=[self.slug])

    @property
    def is_taking_inquiries(self) -> bool:
        """Whether teams can ask the organizers on the site, which ends when the challenge is archived."""
        return self.take_inquiries and self.status != self.Status.ARCHIVED

    @property
    def citation(self) -> Citation | None:
        """The paper by which the organizers want the challenge cited, if they have named one."""
        if not self.citation_title:
            return None
        return Citation(
            title=self.citation_title,
            authors=self.citation_authors,
            venue=self.citation_venue,
            year=self.citation_year,
            doi=self.citation_doi,
            url=self.citation_url,
        )

    @property
    def has_papers(self) -> bool:
        """Whether teams are asked for papers on their systems."""
        return self.papers_due_id is not None

    def local(self, instant: datetime) -> str:
        """Write an instant for people, in the challenge's time zone."""
        return in_words(instant, self.zone)

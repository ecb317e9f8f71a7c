"""The organizers' own pages, and the images on them."""

from django.db import models
from django.urls import reverse

from challenge.models.announcements import Announcement
from challenge.models.setup_items import SetupItem

Audience = Announcement.Audience


class Page(SetupItem):
    """A page that the organizers write, such as the call for participation. It has a tab beside the overview."""

    text = models.TextField(help_text="Markdown. Quote no notes: its readers need not have signed anything.")
    audience = models.CharField("who sees it", max_length=15, choices=Audience, default=Audience.PUBLIC)
    position = models.PositiveSmallIntegerField(default=0, help_text="Its place among the pages: lowest first.")

    class Meta(SetupItem.Meta):
        ordering = ["position", "pk"]

    def get_absolute_url(self) -> str:
        return reverse("page", args=[self.challenge.slug, self.name])

    def image_urls(self) -> dict[str, str]:
        """Return the URL of each of the page's images, by its name."""
        return {image.name: image.get_absolute_url() for image in self.images.all()}

    @property
    def is_public(self) -> bool:
        return self.audience == Audience.PUBLIC


class PageImage(models.Model):
    """A picture that a page's text shows by its name. Whoever may read the page may see it."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="images")
    name = models.CharField(max_length=255)
    file = models.ForeignKey("StoredFile", models.RESTRICT, related_name="+")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["page", "name"], name="one_image_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("page-image", args=[self.page.challenge.slug, self.page.name, self.name])

"""The base of the things that a challenge is set up from."""

from django.db import models


class SetupItem(models.Model):
    """A milestone, agreement, dataset, release, task or question: what a definition file lists by name."""

    challenge = models.ForeignKey("challenge.Challenge", models.CASCADE, related_name="%(class)ss")
    name = models.SlugField(help_text="Used in addresses and in the definition file, such as test-data.")
    title = models.CharField(max_length=200, blank=True, help_text="Empty: made from the name.")

    class Meta:
        abstract = True
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["challenge", "name"], name="one_%(class)s_per_name")]

    def __str__(self) -> str:
        if self.title:
            return self.title
        words = self.name.replace("-", " ").replace("_", " ")
        return words[:1].upper() + words[1:]

"""The admin's operations for archiving a challenge and erasing its protected files."""

from typing import Any

from django import forms
from django.db import transaction

from challenge.admin import challenges
from challenge.admin.forms import ReasonForm
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Challenge, StoredFile
from challenge.models.pages import Audience
from challenge.services.erasing import beyond_reach
from submissions.policy.archive import count_challenges_with_same_texts, unfinished_tasks
from submissions.services.archive import archive_challenge, has_more_to_erase, purge

Status = Challenge.Status

# The choices of what to erase.
KEEP = "keep"
ERASE_NOTES = "notes"
ERASE_ALL = "all"
ERASE_CHOICES = [
    (ERASE_NOTES, "Erase the contents of datasets, releases and runs"),
    (ERASE_ALL, "Erase those, and the PDFs that signers uploaded"),
]


class PurgeForm(ReasonForm):
    """Asks what to erase, and for the challenge's slug as confirmation."""

    erase = forms.ChoiceField(
        label="Protected files",
        choices=ERASE_CHOICES,
        widget=forms.RadioSelect,
        help_text="Erasing cannot be undone, and ends rescoring, error analysis and copying. Hashes, scores, "
        "published results, signatures and logs stay. Backups made earlier still hold the files.",
    )
    slug = forms.CharField(label="To erase, type the challenge's slug", required=False)

    def prepare(self) -> None:
        self.fields["slug"].help_text = f"It is {self.challenge.slug}."
        if copies := count_challenges_with_same_texts(self.challenge):
            self.fields["erase"].help_text += (
                f" So do other challenges on this site ({copies}), such as a copy of this one: ask the site's "
                "administrator before you tell the data's owner that the notes are gone."
            )
        if self.challenge.inquiries.exists():
            self.fields["erase"].help_text += " Erasing removes the inquiries and their answers, published or not."
        if self.challenge.pages.filter(audience=Audience.PARTICIPANTS).exists():
            self.fields["erase"].help_text += " Erasing removes the pages for participants only; public ones stay."
        if self.challenge.files.filter(purpose=StoredFile.Purpose.PAPER, purged_at=None).exists():
            self.fields["erase"].help_text += " The teams' papers and code are erased too: download them first."
        if remainder := beyond_reach():
            self.fields["erase"].help_text += f" Erasing will not reach everything. {' '.join(remainder)}"

    def clean(self) -> dict[str, Any]:
        erasing = self.cleaned_data.get("erase", KEEP) != KEEP
        if erasing and self.cleaned_data.get("slug") != self.challenge.slug:
            self.add_error("slug", f"Type {self.challenge.slug} to erase the files for good.")
        return self.cleaned_data


class ArchiveForm(PurgeForm):
    """Also offers to keep the files, which is the default."""

    def prepare(self) -> None:
        super().prepare()
        field: Any = self.fields["erase"]
        field.choices = [(KEEP, "Keep them"), *ERASE_CHOICES]
        field.initial = KEEP
        if self.challenge.archive_offers_data:
            field.choices = [(KEEP, "Keep them, and offer the data to new signers, as Settings says"), *ERASE_CHOICES]


class ChallengeAdmin(challenges.ChallengeAdmin):
    """Adds the operations on a challenge that need to know about its runs and results."""

    @operation(
        "Archive",
        "The challenge and its results can still be read, but nobody can register or submit. Nor can anyone sign, "
        "unless Settings offers the data to new signers.",
        form=ArchiveForm,
        when=lambda challenge: challenge.status == Status.PUBLIC,
        on_list=True,
        danger=True,
    )
    def archive(self, request: OperationRequest, challenge: Challenge) -> str:
        erasing = request["erase"] != KEEP
        with transaction.atomic():  # Asking for confirmation rolls the archiving back.
            archive_challenge(request.actor, challenge, request.now, request.reason, before_purge=erasing)
            warnings = []
            if unfinished := unfinished_tasks(challenge, request.now):
                warnings.append(("Archiving cuts this short", unfinished))
            request.confirm("This challenge is not finished", warnings)
        message = "The challenge is archived. "
        if erasing:
            message += self.erase(request, challenge)
        return message

    @operation(
        "Erase protected files",
        "For when the data's owner wants no copy to remain.",
        form=PurgeForm,
        when=lambda challenge: challenge.status == Status.ARCHIVED and has_more_to_erase(challenge),
        on_list=True,
        danger=True,
    )
    def erase(self, request: OperationRequest, challenge: Challenge) -> str:
        with_evidence = request["erase"] == ERASE_ALL
        erasure = purge(request.actor, challenge, request.now, request.reason, evidence=with_evidence)
        if erasure.remainder:
            return "The site no longer uses the files, but not everything is gone: Home says what remains."
        return f"Files erased: {erasure.file_count}."

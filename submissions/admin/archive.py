from typing import Any

from django import forms
from django.db import transaction

from challenge.admin import challenges
from challenge.admin.forms import ReasonForm
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Challenge
from challenge.services.status import set_status
from submissions.services.archive import copies_elsewhere, loose_ends, purge, require_idle, unerased_files

Status = Challenge.Status
KEEP, NOTES, ALL = "keep", "notes", "all"
ERASURES = [
    (NOTES, "Erase the contents of datasets, releases and runs"),
    (ALL, "Erase those, and the PDFs that signers uploaded"),
]


class PurgeForm(ReasonForm):
    erase = forms.ChoiceField(
        label="Protected files",
        choices=ERASURES,
        widget=forms.RadioSelect,
        help_text="Erasing cannot be undone, and ends rescoring, error analysis and copying. Hashes, scores, "
        "published results, signatures and logs stay. Backups made earlier still hold the files.",
    )
    slug = forms.CharField(label="To erase, type the challenge's slug", required=False)

    def prepare(self) -> None:
        self.fields["slug"].help_text = f"It is {self.challenge.slug}."
        if copies := copies_elsewhere(self.challenge):
            self.fields["erase"].help_text += (
                f" So do other challenges on this site ({copies}), such as a copy of this one: ask the site's "
                "administrator before you tell the data's owner that the notes are gone."
            )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("erase", KEEP) != KEEP and self.cleaned_data.get("slug") != self.challenge.slug:
            self.add_error("slug", f"Type {self.challenge.slug} to erase the files for good.")
        return self.cleaned_data


class ArchiveForm(PurgeForm):
    def prepare(self) -> None:
        super().prepare()
        field: Any = self.fields["erase"]
        field.choices, field.initial = [(KEEP, "Keep them"), *ERASURES], KEEP


class ChallengeAdmin(challenges.ChallengeAdmin):
    @operation(
        "Archive",
        "The challenge and its results can still be read, but nobody can register, sign or submit.",
        form=ArchiveForm,
        when=lambda challenge: challenge.status == Status.PUBLIC,
        on_list=True,
        danger=True,
    )
    def archive(self, request: OperationRequest, challenge: Challenge) -> str:
        with transaction.atomic():
            set_status(request.actor, challenge, Status.ARCHIVED, request.now, request.reason, was=Status.PUBLIC)
            if request["erase"] != KEEP:
                require_idle(challenge)
            ends = loose_ends(challenge, request.now)
            request.confirm("This challenge is not finished", [("Archiving cuts this short", ends)] if ends else [])
        return f"The challenge is archived. {'' if request['erase'] == KEEP else self.erase(request, challenge)}"

    @operation(
        "Erase protected files",
        "For when the data's owner wants no copy to remain.",
        form=PurgeForm,
        when=lambda challenge: challenge.status == Status.ARCHIVED and unerased_files(challenge).exists(),
        on_list=True,
        danger=True,
    )
    def erase(self, request: OperationRequest, challenge: Challenge) -> str:
        erased = purge(request.actor, challenge, request.now, request.reason, evidence=request["erase"] == ALL)
        return f"Files erased: {erased}."

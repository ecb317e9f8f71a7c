"""The forms of the admin's operations on runs."""

from django import forms

from challenge.admin.fields import reason_field
from challenge.admin.forms import PlainForm, ReasonForm, ToldReasonForm
from challenge.models import Task, Team
from submissions.models import Run
from submissions.presenters.forms import RunForm, upload_from
from submissions.services.uploads import Upload

DECLARED_TRACK = "declared"


class BaselineForm(PlainForm):
    """An organizer's upload: the fields of a team's own form, the task and a reason."""

    task = forms.ModelChoiceField(Task.objects.all())
    reason = reason_field()

    def prepare(self) -> None:
        self.fields.update(RunForm(self.challenge).fields)
        self.fields["file"].label = "File"
        self.order_fields(["team", "task", "file", "name"])
        if not self.challenge.has_tracks:
            for name in ("resources", "private_resources"):
                self.fields[name].widget = self.fields[name].hidden_widget()

    def upload(self) -> Upload:
        return upload_from(self)


class TeamUploadForm(BaselineForm):
    """An organizer's upload for a team, which is told the reason."""

    team = forms.ModelChoiceField(Team.objects.filter(status=Team.Status.APPROVED))
    reason = ToldReasonForm.base_fields["reason"]


class TrackForm(ReasonForm):
    track = forms.ChoiceField(
        choices=[
            (Run.Track.PUBLIC.value, Run.Track.PUBLIC.label),
            (Run.Track.PRIVATE.value, Run.Track.PRIVATE.label),
            (DECLARED_TRACK, "Whichever its declared resources give"),
        ],
        widget=forms.RadioSelect,
    )

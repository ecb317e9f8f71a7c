"""A run as the API shows it, and what a team sends about one."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.api.questions import AnswersField
from challenge.api.refusals import ProblemSerializer
from challenge.api.serializers import Attachment, Serializer, Text, VerdictSerializer
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.tracks import track_of

SCORING_STATES = {
    Run.Work.QUEUED: "queued",
    Run.Work.RUNNING: "running",
    Run.Work.DONE: "scored",
    Run.Work.FAILED: "failed",
}
SCORE_HELP = "Present only once the run is scored and you may see its score."
MATCH_FIELDS = ["precision", "recall", "f1"]
MATCH_HELP = f"{SCORE_HELP} A format that matches no items has none."


class RunSerializer(Serializer):
    """A run's receipt."""

    id = serializers.IntegerField()
    task = serializers.CharField(source="task.name")
    name = serializers.CharField()
    status = serializers.ChoiceField(Run.Status.values)
    status_reason = serializers.CharField(help_text="An organizer's reason, if one changed the status.")
    slot = serializers.IntegerField(allow_null=True, help_text="Null if it uses none of the team's runs.")
    chosen = serializers.BooleanField(help_text="Your team marked it as the run that it ranks by.")
    track = serializers.SerializerMethodField()
    received_at = serializers.DateTimeField(help_text="When its last byte arrived.")
    uploaded_by = serializers.CharField()
    file_name = serializers.CharField(source="file.name")
    size = serializers.IntegerField(source="file.size")
    sha256 = serializers.CharField(source="file.sha256")
    description = serializers.CharField()
    answers = serializers.DictField(help_text="By question name: text, or a list of choices.")
    resources = serializers.SerializerMethodField()
    private_resources = serializers.CharField()
    scoring = serializers.SerializerMethodField(help_text="Null for a run that is not scored, such as a late one.")
    # The run has no such attributes: `to_representation` fills these four in.
    score = serializers.FloatField(
        required=False, allow_null=True, help_text=f"The score that ranks, or null if it is undefined. {SCORE_HELP}"
    )
    measure = serializers.CharField(required=False, help_text="The name of the measure that ranks.")
    higher_is_better = serializers.BooleanField(required=False)
    scores = serializers.DictField(
        source="scores_by_name",
        child=serializers.FloatField(allow_null=True),
        required=False,
        help_text="By measure, the one that ranks first.",
    )
    precision = serializers.FloatField(source="evaluation.precision", required=False, help_text=MATCH_HELP)
    recall = serializers.FloatField(source="evaluation.recall", required=False, help_text=MATCH_HELP)
    f1 = serializers.FloatField(source="evaluation.f1", required=False, help_text=MATCH_HELP)
    problems = ProblemSerializer(many=True, required=False, help_text="Present while you hold the data's agreements.")
    can_withdraw = serializers.SerializerMethodField()
    page = serializers.CharField(source="get_absolute_url")
    declaration_ignored = serializers.BooleanField(
        required=False, help_text="Present if you sent this file again with other resources. The run keeps its own."
    )

    @extend_schema_field(serializers.ChoiceField(Run.Track.values))
    def get_track(self, run: Run) -> str:
        return track_of(run, self.context["view"].person.challenge)

    def get_resources(self, run: Run) -> list[int]:
        return [resource.pk for resource in run.resources.all()]

    @extend_schema_field(serializers.ChoiceField(list(SCORING_STATES.values()), allow_null=True))
    def get_scoring(self, run: Run) -> str | None:
        return SCORING_STATES.get(Run.Work(run.work))

    @extend_schema_field(VerdictSerializer)
    def get_can_withdraw(self, run: Run) -> Any:
        view = self.context["view"]
        return VerdictSerializer(policy.can_withdraw(view.person, run, view.now)).data

    def to_representation(self, run: Run) -> dict[str, Any]:
        """Return the receipt without the problems and scores that this person may not see."""
        view = self.context["view"]
        run.task = view.task  # Its related rows are loaded, and policy reads them for every run.
        shown: dict[str, Any] = super().to_representation(run)
        if not policy.can_read_run(view.person, run, view.now):
            shown.pop("problems", None)
        scores = run.scores
        hidden = []
        if scores is None or not policy.can_see_score(view.person, run, view.now):
            hidden = ["score", *MATCH_FIELDS]
        else:
            shown |= scores.summary()
            if shown["f1"] is None:
                hidden = MATCH_FIELDS
        for name in hidden:
            shown.pop(name, None)
        return shown


class TicketSerializer(Serializer):
    """An upload that is stored with its time, and not settled yet."""

    status = serializers.ChoiceField(["waiting"])
    received_at = serializers.DateTimeField(help_text="When its last byte arrived.")
    sha256 = serializers.CharField()
    url = serializers.CharField(help_text="Where its outcome appears. The header `Location` says the same.")


class CheckSerializer(Serializer):
    ok = serializers.BooleanField()
    documents = serializers.IntegerField(help_text="How many of the task's documents the run answers.")
    problems = ProblemSerializer(many=True, help_text="Warnings.")


class DescriptionSerializer(Serializer):
    description = Text(
        required=False, allow_blank=True, max_length=5000, help_text="Of the system. It may be published."
    )
    answers = AnswersField(required=False, help_text="To the task's `questions`, by name. In a form, as JSON text.")


class FileToCheckSerializer(Serializer):
    file = Attachment(
        max_length=255,
        allow_empty_file=True,
        help_text="A zip, or the one file of a one-file format.",
    )


class NewRunSerializer(FileToCheckSerializer, DescriptionSerializer):
    name = Text(required=False, allow_blank=True, max_length=80)
    resources = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31 - 1),
        required=False,
        help_text="The ids of the listed resources that it uses. Repeat the field for each.",
    )
    private_resources = Text(
        required=False,
        allow_blank=True,
        max_length=2000,
        help_text="Whatever else it uses beyond the challenge's data.",
    )

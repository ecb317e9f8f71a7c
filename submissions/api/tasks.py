"""The API's routes for tasks."""

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView
from challenge.api.questions import QuestionSerializer
from challenge.api.serializers import Serializer, VerdictSerializer
from challenge.models import Task
from submissions.presenters import tasks as task_presenters
from submissions.presenters.progress import Progress


class TaskSerializer(Serializer):
    """A task, and where your team stands on it."""

    name = serializers.CharField(source="task.name")
    title = serializers.CharField(source="task")
    format = serializers.CharField(source="task.format")
    practice = serializers.BooleanField(source="task.practice")
    feedback = serializers.ChoiceField(Task.Feedback.values, source="task.feedback")
    opens_at = serializers.DateTimeField(source="task.opens.at")
    due_at = serializers.DateTimeField(source="task.due.at")
    deadline = serializers.DateTimeField(help_text="Your team's: `due_at`, or the end of its extension.")
    results_at = serializers.DateTimeField(source="task.results.at", allow_null=True)
    is_open = serializers.BooleanField()
    max_runs = serializers.IntegerField(source="task.max_runs")
    slots_used = serializers.IntegerField()
    max_runs_per_day = serializers.IntegerField(source="task.max_runs_per_day", allow_null=True)
    runs_today = serializers.IntegerField(allow_null=True, help_text="Null without a daily limit or an open window.")
    next_free_run_at = serializers.DateTimeField(
        source="next_free_run",
        allow_null=True,
        help_text="When the next day begins, if today's runs are used and that is before your deadline.",
    )
    ranked_run = serializers.ChoiceField(Task.RankedRun.values, source="task.ranked_run")
    can_submit = VerdictSerializer()
    can_see_results = VerdictSerializer(source="results_are_public")
    page = serializers.CharField(source="task.get_absolute_url")


class TaskDetailSerializer(TaskSerializer):
    description = serializers.CharField(source="task.description", help_text="Markdown.")
    options = serializers.DictField(source="task.options", help_text="The format's.")
    rank_by = serializers.DictField(
        source="task.resolved_weights",
        child=serializers.FloatField(),
        help_text="The weight of each measure that ranks, by name. Usually there is one.",
    )
    mean_over = serializers.CharField(source="task.mean_over", allow_blank=True, help_text="`documents` or `datasets`.")
    test = serializers.CharField(source="task.test", help_text="`auto`, `bootstrap` or `randomization`.")
    majority_vote = serializers.IntegerField(source="task.majority_vote", help_text="How many top teams vote, or 0.")
    measure = serializers.CharField(source="task.measure.name")
    higher_is_better = serializers.BooleanField(source="task.measure.higher_is_better")
    guide = serializers.CharField(source="task.scoring_format.guide", help_text="The format, in Markdown.")
    example = serializers.DictField(
        source="task.scoring_format.sample.run", child=serializers.CharField(), help_text="An invented run, by file."
    )
    expected_files = serializers.SerializerMethodField(help_text="Null until you may download the texts.")
    validate_command = serializers.SerializerMethodField(help_text="Checks a run offline.")
    max_upload_bytes = serializers.SerializerMethodField()
    needs_description = serializers.BooleanField(source="task.challenge.require_description")
    questions = QuestionSerializer(source="task.challenge.questions", many=True, help_text="About each run's system.")

    def get_expected_files(self, progress: Progress) -> list[str] | None:
        view = self.context["view"]
        return task_presenters.expected_files(view.person, progress.task, view.now)

    def get_validate_command(self, progress: Progress) -> str:
        return task_presenters.validate_command(progress.task)

    def get_max_upload_bytes(self, progress: Progress) -> int:
        return settings.LIMITS.upload_bytes


@extend_schema(tags=["Tasks"])
class Tasks(ApiView):
    @extend_schema("list_tasks", summary="The tasks", responses=TaskSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each with your team's deadline and slots."""
        tasks = [Progress.of(self.person, task, self.now) for task in self.person.tasks]
        return self.paged(TaskSerializer, tasks)


@extend_schema(tags=["Tasks"])
class OneTask(ApiView):
    @extend_schema("get_task", summary="One task", responses=TaskDetailSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """With its format's guide, an example and the files that a run should hold."""
        return self.respond(TaskDetailSerializer, Progress.of(self.person, self.task, self.now))

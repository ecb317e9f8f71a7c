"""The routes that `sharedtask judge` uses. All are for the challenge's organizers."""

from dataclasses import asdict
from typing import IO, Any

import pydantic
from django.conf import settings
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.files import file_responses, send_file
from challenge.api.serializers import Attachment, FileSerializer, Serializer, Text
from challenge.models import DatasetVersion, Task
from challenge.policy.challenges import can_organize
from challenge.presenters.files import will_send
from challenge.refusals import Invalid
from challenge.services.datasets import gold_versions
from challenge.services.exports import fetch_dataset
from submissions.models import Judging
from submissions.services import judging
from submissions.services.outside_results import OutsideScore

SCORES = pydantic.TypeAdapter(dict[str, OutsideScore])
GOLD_FILE = file_responses("application/zip", "application/octet-stream")
SCORES_EXAMPLE = '{"NAME": {"total": 0.5, "values": {"DOCUMENT": 0.5}}}'


class GoldSerializer(Serializer):
    id = serializers.IntegerField(help_text="Of the dataset's version.")
    dataset = serializers.CharField(source="dataset.name")
    version = serializers.IntegerField(source="number")
    file = FileSerializer()


class JudgeTaskSerializer(Serializer):
    measures = serializers.ListField(child=serializers.CharField(), help_text="The names that the script must give.")
    scorer_versions = serializers.DictField(child=serializers.CharField(), help_text="In use, by measure.")
    gold = GoldSerializer(many=True)
    expected = serializers.ListField(child=serializers.CharField(), help_text="Paths that every run has.")
    limits = serializers.DictField(child=serializers.IntegerField(), help_text="The site's, for unpacking.")


class ClaimRequestSerializer(Serializer):
    host = Text(max_length=255, help_text="The judge's machine.")
    scorer_version = Text(max_length=80, allow_blank=True, default="")
    measures = serializers.ListField(child=Text(), default=list, help_text="Empty: all that are not imported.")


class ClaimSerializer(Serializer):
    id = serializers.IntegerField()
    run = serializers.IntegerField(source="run_id")
    file = FileSerializer(source="run.file")
    measures = serializers.ListField(child=serializers.CharField(), help_text="Those that the run lacks.")


class ClaimAnswerSerializer(JudgeTaskSerializer):
    claim = ClaimSerializer(allow_null=True, help_text="Null if no run is free.")
    waiting = serializers.IntegerField(help_text="The runs that lack the measures, claimed ones included.")
    lease_seconds = serializers.IntegerField(help_text="How long a claim holds unless it is renewed.")


class ReportSerializer(Serializer):
    outcome = serializers.ChoiceField(["working", "scored", "failed", "given_up"], help_text="`working` renews.")
    scores = Attachment(required=False, help_text=f"A JSON file: `{SCORES_EXAMPLE}`. `values` is optional.")
    cause = Text(max_length=5000, allow_blank=True, default="", help_text="Of a failure.")
    output = Text(max_length=50_000, allow_blank=True, default="", help_text="The script's. Only organizers see it.")


class ReportAnswerSerializer(Serializer):
    state = serializers.CharField(help_text="`taken_out` is a failure that freed the run's slot.")


def _describe(task: Task, measures: list[str]) -> dict[str, Any]:
    """Return what a judge needs to know of the task."""
    return {
        "measures": measures,
        "scorer_versions": task.scorer_versions,
        "gold": gold_versions(task),
        "expected": task.scoring_format.options.get("expected", ()),
        "limits": asdict(settings.LIMITS),
    }


class JudgeView(SignedInView):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        can_organize(self.person).require()

    def cannot_wait(self) -> bool:
        return self.person.is_organizer


@extend_schema(tags=["Judging"])
class JudgeTask(JudgeView):
    @extend_schema(
        "get_judge_task",
        summary="What a judge needs",
        parameters=[OpenApiParameter("measures", str, many=True, description="Default: all that are not imported.")],
        responses=JudgeTaskSerializer,
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """The task's outside measures and its gold. Asking changes nothing."""
        measures = judging.measures_to_judge(self.task, request.query_params.getlist("measures"))
        return self.respond(JudgeTaskSerializer, _describe(self.task, measures))


@extend_schema(tags=["Judging"])
class Gold(JudgeView):
    @extend_schema("download_gold", summary="Download gold", responses=GOLD_FILE)
    def get(self, request: Request, slug: str, name: str, pk: int) -> HttpResponseBase:
        """A version of one of the task's datasets, as it was uploaded. Every download is logged."""
        version = get_object_or_404(DatasetVersion, dataset__tasks=self.task, pk=pk)
        return send_file(request, fetch_dataset(self.user, version, self.now, will_send(request)))


@extend_schema(tags=["Judging"])
class Claims(JudgeView):
    @extend_schema("claim_run", summary="Claim a run", request=ClaimRequestSerializer, responses=ClaimAnswerSerializer)
    def post(self, request: Request, slug: str, name: str) -> Response:
        """No other judge gets the run while the lease holds."""
        body = self.body(ClaimRequestSerializer)
        asked_for = body.pop("measures")
        claim, waiting = judging.claim_run(self.user, self.task, self.now, asked_for=asked_for, **body)
        task = claim.run.task if claim else self.task
        answer = _describe(task, judging.measures_to_judge(task, asked_for))
        answer |= {"claim": claim, "waiting": waiting, "lease_seconds": judging.LEASE.total_seconds()}
        return self.respond(ClaimAnswerSerializer, answer)


@extend_schema(tags=["Judging"])
class OneClaim(JudgeView):
    @extend_schema(
        "report_on_claim", summary="Report on a claim", request=ReportSerializer, responses=ReportAnswerSerializer
    )
    def post(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """It is safe to send a report again. A claim that has passed to another judge gets `claim_lost`."""
        claim = get_object_or_404(Judging, run__task=self.task, pk=pk)
        body = self.body(ReportSerializer)
        if body["outcome"] == "working":
            judging.renew(self.user, claim, self.now)
        elif body["outcome"] == "scored":
            judging.finish(self.user, claim, _read_scores(body.get("scores")), body["output"], self.now)
        elif body["outcome"] == "failed":
            judging.fail(self.user, claim, body["cause"], body["output"], self.now)
        else:
            judging.give_up(self.user, claim)
        claim.refresh_from_db()
        return self.respond(ReportAnswerSerializer, claim)


def _read_scores(file: IO[bytes] | None) -> dict[str, OutsideScore]:
    try:
        return SCORES.validate_json(file.read() if file else b"", strict=True)
    except pydantic.ValidationError:
        raise Invalid(f"scores: Attach a JSON file such as {SCORES_EXAMPLE}.") from None


urlpatterns = [
    path("tasks/<slug:name>/judge/", JudgeTask.as_view(), name="api-judge"),
    path("tasks/<slug:name>/judge/gold/<int:pk>/", Gold.as_view(), name="api-judge-gold"),
    path("tasks/<slug:name>/judge/claims/", Claims.as_view(), name="api-judge-claims"),
    path("tasks/<slug:name>/judge/claims/<int:pk>/", OneClaim.as_view(), name="api-judge-claim"),
]

"""The API's routes with which an organizer imports scores: a preview first, which is then applied or dropped."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.refusals import ProblemSerializer
from challenge.policy.challenges import can_organize
from submissions.models import ScoreImport
from submissions.presenters.score_imports import ImportPreview
from submissions.services.score_imports import apply_import, drop_import, preview_import


class ScoreTableSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A table with `run`, optionally `id`, and a column for each measure.")


class ImportedScoreSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField(source="run.pk")
    name = serializers.CharField(source="run.name")
    team = serializers.CharField(source="run.team", allow_null=True, help_text="Null for a baseline.")
    measure = serializers.CharField(source="score.measure.name")
    score = serializers.FloatField(source="score.value")
    documents = serializers.IntegerField(help_text="How many the score is the mean of. 0 for a total.")
    replaces = serializers.FloatField(source="replaces.value", allow_null=True, help_text="Null once it is closed.")


class RankChangeSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    before = serializers.IntegerField(source="before.rank", allow_null=True)
    after = serializers.IntegerField(source="after.rank", allow_null=True)


class ScoreImportSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="score_import.pk")
    status = serializers.CharField(source="score_import.status", help_text="`open`, `applied` or `dropped`.")
    problems = ProblemSerializer(many=True, help_text="Warnings, such as of rows that are left out.")
    scores = ImportedScoreSerializer(many=True)
    runs_left_out = serializers.SerializerMethodField(help_text="The ids of the counted runs that the table lacks.")
    ranks = serializers.DictField(
        source="rank_changes",
        child=RankChangeSerializer(many=True),
        help_text="By a track's title. Empty unless the import is open, and one of its measures ranks.",
    )

    def get_runs_left_out(self, preview: ImportPreview) -> list[int]:
        return [run.pk for run in preview.runs_left_out]


@extend_schema(tags=["Imported scores"])
class ImportRoute(SignedInView):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        can_organize(self.person).require()

    def score_import(self) -> ScoreImport:
        """The import that the URL names."""
        return get_object_or_404(self.task.score_imports, pk=self.kwargs["pk"])


class Imports(ImportRoute):
    @extend_schema(
        "preview_import",
        summary="Preview an import of scores",
        request={"multipart/form-data": ScoreTableSerializer},
        responses={201: ScoreImportSerializer},
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """For organizers. No score changes yet. It takes the place of the task's open import."""
        upload = self.body(ScoreTableSerializer)["file"]
        score_import = preview_import(self.user, self.task, upload.name, upload.file, self.now)
        return self.respond(ScoreImportSerializer, ImportPreview(score_import), 201)


class Apply(ImportRoute):
    @extend_schema("apply_import", summary="Apply an import", request=None, responses=ScoreImportSerializer)
    def post(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """For organizers. Each run in the table gets its scores, in place of all that it had for those measures."""
        score_import = self.score_import()
        apply_import(self.user, score_import, self.now)
        return self.respond(ScoreImportSerializer, ImportPreview(score_import))


class Drop(ImportRoute):
    @extend_schema("drop_import", summary="Drop an import", request=None, responses=ScoreImportSerializer)
    def post(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """For organizers. The scores stay as they are."""
        score_import = self.score_import()
        drop_import(self.user, score_import, self.now)
        return self.respond(ScoreImportSerializer, ImportPreview(score_import))


urlpatterns = [
    path("tasks/<slug:name>/imports/", Imports.as_view(), name="api-imports"),
    path("tasks/<slug:name>/imports/<int:pk>/apply/", Apply.as_view(), name="api-apply-import"),
    path("tasks/<slug:name>/imports/<int:pk>/drop/", Drop.as_view(), name="api-drop-import"),
]

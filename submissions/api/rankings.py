"""Combined rankings. They need no sign-in, and each is refused with 403 until its tasks' results are out."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, get_by_name
from challenge.api.serializers import Serializer, SetupItemSerializer
from challenge.models import Ranking
from submissions.presenters.results.combined import absence_rule, ranking_rule
from submissions.services.results.combined import open_ranking


class RankedTaskSerializer(Serializer):
    name = serializers.CharField(source="task.name")
    weight = serializers.FloatField()


class RankingSerializer(SetupItemSerializer):
    by = serializers.ChoiceField(Ranking.By.choices)
    tasks = RankedTaskSerializer(source="ranked_tasks", many=True)


class RankedEditionSerializer(Serializer):
    name = serializers.CharField(source="board.task.name")
    weight = serializers.FloatField()
    edition = serializers.IntegerField(source="board.number", help_text="The edition that is used: the latest.")
    measure = serializers.CharField(source="board.measure.name")
    higher_is_better = serializers.BooleanField(source="board.measure.higher_is_better")


class TaskStandingSerializer(Serializer):
    rank = serializers.IntegerField()
    score = serializers.FloatField()


class CombinedStandingSerializer(Serializer):
    rank = serializers.IntegerField(allow_null=True, help_text="Null if the team is absent from a task. Ties share it.")
    team = serializers.CharField()
    score = serializers.FloatField(source="mean", allow_null=True, help_text="The mean of its scores or of its ranks.")
    tasks = serializers.DictField(source="runs", child=TaskStandingSerializer(), help_text="Those that list the team.")


class CombinedResultsSerializer(SetupItemSerializer):
    title = serializers.CharField()
    by = serializers.ChoiceField(Ranking.By.choices)
    higher_is_better = serializers.BooleanField()
    rule = serializers.CharField(help_text="How teams are ranked, and what happens to absent ones.")
    tasks = RankedEditionSerializer(many=True)
    tracks = serializers.DictField(
        child=CombinedStandingSerializer(many=True), help_text="By track: the ranked teams, and then the others."
    )


@extend_schema(tags=["Results"])
class Rankings(ApiView):
    @extend_schema("list_rankings", summary="The combined rankings", responses=RankingSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """How each is set up, also before it is out."""
        return self.paged(RankingSerializer, self.person.challenge.rankings.all())


@extend_schema(tags=["Results"])
class OneRanking(ApiView):
    @extend_schema("get_ranking", summary="A combined ranking", responses=CombinedResultsSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """The teams over several tasks, from each task's latest published edition."""
        ranking = get_by_name(self.person.challenge.rankings.all(), name)
        results = open_ranking(ranking, self.now)
        fields: dict[str, Any] = {
            "name": ranking.name,
            "title": str(ranking),
            "by": ranking.by,
            "higher_is_better": results.higher_is_better,
            "rule": f"{ranking_rule(results)} {absence_rule(results)}",
            "tasks": results.parts,
            "tracks": results.tracks,
        }
        return self.respond(CombinedResultsSerializer, fields)


urlpatterns = [
    path("rankings/", Rankings.as_view(), name="api-rankings"),
    path("rankings/<slug:name>/", OneRanking.as_view(), name="api-ranking"),
]

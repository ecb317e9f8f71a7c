"""The fields of the API's answers about results."""

from typing import Any

from rest_framework import serializers

from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow

MATCH_HELP = "Absent in a format that matches no items."


def _float_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), **options)


class SecondaryScoreSerializer(serializers.Serializer[Any]):
    criterion = serializers.CharField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()


class StandingSerializer(serializers.Serializer[Any]):
    rank = serializers.IntegerField(allow_null=True, help_text="Each team has one run with a rank. Ties share it.")
    team = serializers.CharField()
    score = serializers.FloatField(allow_null=True, help_text="What ranks, unrounded. Null if it is undefined.")
    measure = serializers.CharField(help_text="The name of the measure that ranks.")
    higher_is_better = serializers.BooleanField()
    scores = serializers.DictField(child=serializers.FloatField(allow_null=True), help_text="By measure.")
    precision = serializers.FloatField(required=False, help_text=MATCH_HELP)
    recall = serializers.FloatField(required=False, help_text=MATCH_HELP)
    f1 = serializers.FloatField(required=False, help_text=f"The format's primary F1, unrounded. {MATCH_HELP}")
    interval = _float_list(allow_null=True, help_text="The ends of the score's 95% interval.")
    secondary = SecondaryScoreSerializer(many=True)
    run = serializers.CharField()
    key = serializers.CharField(help_text="Stands for the run in this edition.")
    stable_key = serializers.CharField(
        required=False, help_text="Stands for the run in every edition. A vote has none."
    )
    track = serializers.CharField()
    lacks_paper = serializers.BooleanField(
        required=False,
        help_text="Only where papers are required: whether the team is unofficial for want of one. It keeps its rank.",
    )


def standing_of(row: BoardRow, board: Board) -> dict[str, Any]:
    """Return a row as `StandingSerializer` takes it."""
    fields = vars(row) | {"run": row.run} | measure_fields(board)
    if not row.voters:
        fields["stable_key"] = board.stable_key(row)
    if row.f1 is None:
        for name in ("precision", "recall", "f1"):
            del fields[name]
    return fields


def measure_fields(board: Board) -> dict[str, Any]:
    return {"measure": board.measure.name, "higher_is_better": board.measure.higher_is_better}


class SpreadSerializer(serializers.Serializer[Any]):
    teams = serializers.IntegerField(help_text="Listed or not.")
    mean = serializers.FloatField(required=False)
    median = serializers.FloatField(required=False)
    deviation = serializers.FloatField(allow_null=True, help_text="The sample standard deviation.")


class MethodSerializer(serializers.Serializer[Any]):
    edition = serializers.IntegerField(allow_null=True, help_text="Empty for a live leaderboard or a preview.")
    metric = serializers.CharField(help_text="The title of the measure that ranks.")
    measure = serializers.CharField(help_text="Its name.")
    higher_is_better = serializers.BooleanField()
    signature = serializers.CharField(allow_null=True)
    gold = serializers.ListField(child=serializers.CharField(), default=list)
    method = serializers.CharField(
        allow_null=True, help_text="`bootstrap`, `randomization`, or `none` for one document."
    )
    repetitions = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField(allow_null=True)


class LeaderboardSerializer(MethodSerializer):
    tracks = serializers.DictField(child=StandingSerializer(many=True))
    baselines = StandingSerializer(many=True)
    votes = StandingSerializer(many=True, help_text="The majority vote of each track's top teams, if the task has one.")
    summary = serializers.DictField(child=SpreadSerializer(), help_text="By track.")
    left_out = serializers.IntegerField(help_text="Runs that count, but were settled after this edition.")
    official = serializers.BooleanField(help_text="False with a filter: the ranks are then those on its documents.")
    filters = serializers.ListField(
        child=serializers.DictField(child=serializers.CharField()),
        help_text="Each choice of `dataset` and `slice` that may be asked for now.",
    )


class TeamPairSerializer(serializers.Serializer[Any]):
    a = serializers.CharField(source="a.team")
    b = serializers.CharField(source="b.team")
    difference = serializers.FloatField(help_text="a's score less b's. It is negative where lower is better.")
    interval = _float_list()
    p = serializers.FloatField()
    p_holm = serializers.FloatField()


class RankSharesSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    shares = _float_list(help_text="How often it took rank 1, 2 and so on over the resamples.")


class SignificanceSerializer(MethodSerializer):
    tracks = serializers.DictField(child=TeamPairSerializer(many=True))
    p_repetitions = serializers.DictField(child=serializers.IntegerField(), help_text="By track: those behind each p.")
    stability = serializers.DictField(child=RankSharesSerializer(many=True), help_text="By track.")


class EditionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    published_at = serializers.DateTimeField()
    note = serializers.CharField(allow_blank=True)


class ResultTableSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    about = serializers.CharField(help_text="Its caption, which says which edition, runs and p it holds.")
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(), help_text="Unrounded; an overall row comes last.")


def table_fields(sheet: Sheet) -> dict[str, Any]:
    """Return a table as `ResultTableSerializer` takes it."""
    header, rows = sheet.records()
    return {"name": sheet.name, "title": sheet.title, "about": sheet.caption, "columns": header, "rows": rows}


class ResultTablesSerializer(serializers.Serializer[Any]):
    tables = ResultTableSerializer(many=True)

"""The forms that choose what a result page shows. They are always bound to the query string."""

from collections.abc import Iterable, Sequence

from django import forms
from django.http import QueryDict

from submissions.services.results.analysis import TOP_TEAMS
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow

NO_SUCH_RUN = dict.fromkeys(["invalid_choice", "required"], "Choose one of this edition’s runs.")


def _run_choices(board: Board, rows: Iterable[BoardRow]) -> list[tuple[str, str]]:
    return [(row.key, f"{row}, {board.measure.show(row.score)}") for row in rows]


def _set_choices(field: forms.Field, choices: list[tuple[str, str]]) -> None:
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


class AnalysisForm(forms.Form):
    """Chooses one run, or the top teams of a track."""

    run = forms.ChoiceField(label="Show", required=False, error_messages=NO_SUCH_RUN)
    top = forms.IntegerField(label="How many top teams", min_value=1, required=False)
    track = forms.ChoiceField(required=False)

    def __init__(self, board: Board, query: QueryDict) -> None:
        tracks_with_teams = [track for track in board.tracks if track.teams]
        tracks = tracks_with_teams or board.tracks
        self.default_track = tracks[0].name
        super().__init__({"top": TOP_TEAMS, "track": self.default_track, **query.dict()})
        runs = _run_choices(board, board.listed_rows.values())
        _set_choices(self.fields["run"], [("", "The top teams together"), *runs])
        _set_choices(self.fields["track"], [(track.name, track.title) for track in tracks])
        if len(tracks) == 1:
            self.fields["track"].widget = forms.HiddenInput()


class ComparisonForm(forms.Form):
    """Chooses two different runs."""

    a = forms.ChoiceField(label="Run A", error_messages=NO_SUCH_RUN)
    b = forms.ChoiceField(label="Run B", error_messages=NO_SUCH_RUN)

    def __init__(self, board: Board, rows: Sequence[BoardRow], defaults: Sequence[BoardRow], query: QueryDict) -> None:
        default_a, default_b = defaults
        super().__init__({"a": default_a.key, "b": default_b.key, **query.dict()})
        _set_choices(self.fields["a"], _run_choices(board, rows))
        _set_choices(self.fields["b"], _run_choices(board, rows))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["a"] == self.cleaned_data["b"]:
            self.add_error("b", "This is run A too. Choose another.")

"""The forms that choose what a result page shows. They are always bound to the query string."""

from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from submissions.presenters.results.filters import FilterForm, FilterOffer
from submissions.presenters.results.run_choosers import NO_SUCH_RUN, offer_runs
from submissions.services.results.analysis import TOP_TEAMS
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow

#: Each choice of teams and subset reads their runs again, and anyone may ask.
MOST_TEAMS_FILTERED = 10


def _set_choices(field: forms.Field, choices: list[tuple[str, str]]) -> None:
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


class TopTeamsForm(FilterForm):
    """Chooses the top teams of a track, and a subset."""

    top = forms.IntegerField(label="How many top teams", min_value=1, required=False)
    track = forms.ChoiceField(required=False)

    def __init__(self, board: Board, offer: FilterOffer, query: QueryDict) -> None:
        tracks_with_teams = [track for track in board.tracks if track.teams]
        tracks = tracks_with_teams or board.tracks
        self._default_track = tracks[0].name
        super().__init__(offer, {"top": TOP_TEAMS, "track": self._default_track, **query.dict()})
        _set_choices(self.fields["track"], [(track.name, track.title) for track in tracks])
        if len(tracks) == 1:
            self.fields["track"].widget = forms.HiddenInput()

    def clean(self) -> None:
        super().clean()
        if self.subset and self.how_many > MOST_TEAMS_FILTERED:
            self.add_error("top", f"With a filter, choose at most {MOST_TEAMS_FILTERED} teams.")

    @property
    def how_many(self) -> int:
        return int(self.cleaned_data.get("top") or TOP_TEAMS)

    @property
    def chosen_track(self) -> str:
        return str(self.cleaned_data["track"] or self._default_track)


class AnalysisForm(TopTeamsForm):
    """Chooses one run, or the top teams of a track."""

    run = forms.ChoiceField(label="Show", required=False, error_messages=NO_SUCH_RUN)
    field_order = ["run"]

    def __init__(self, board: Board, offer: FilterOffer, query: QueryDict) -> None:
        super().__init__(board, offer, query)
        _set_choices(self.fields["run"], [("", "The top teams together")])
        offer_runs(self, ["run"], board, list(board.listed_rows.values()))


class FiguresForm(TopTeamsForm):
    """Chooses the top teams, and which labels are too rare to draw."""

    top = forms.IntegerField(label="How many top teams", min_value=1, max_value=MOST_TEAMS_FILTERED, required=False)
    min_gold = forms.IntegerField(label="Fewest gold items", min_value=0, max_value=10**9, required=False)


class ComparisonForm(forms.Form):
    """Chooses two different runs."""

    a = forms.ChoiceField(label="Run A", error_messages=NO_SUCH_RUN)
    b = forms.ChoiceField(label="Run B", error_messages=NO_SUCH_RUN)

    def __init__(self, board: Board, rows: Sequence[BoardRow], defaults: Sequence[BoardRow], query: QueryDict) -> None:
        default_a, default_b = defaults
        super().__init__({"a": default_a.key, "b": default_b.key, **query.dict()})
        offer_runs(self, ["a", "b"], board, rows)

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["a"] == self.cleaned_data["b"]:
            self.add_error("b", "This is run A too. Choose another.")

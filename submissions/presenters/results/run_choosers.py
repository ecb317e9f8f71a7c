"""The lists from which a visitor chooses a run. They stay short however many runs there are."""

from collections.abc import Sequence

from django import forms

from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow

MOST_RUNS_OFFERED = 300
NO_SUCH_RUN = dict.fromkeys(["invalid_choice", "required"], "Choose one of this edition’s runs.")


def offer_runs(form: forms.Form, field_names: Sequence[str], board: Board, rows: Sequence[BoardRow]) -> None:
    """Add these runs to the choices of a bound form's fields, under their stable keys.

    A key of the edition, as in a link of release 0.1, is understood too. Of very many runs, the lists have the first
    ones and the chosen ones, and a further field finds the others by name.
    """
    allowed_keys = {row.key for row in rows}
    data = dict(form.data.items())
    chosen_keys = set()
    for name in field_names:
        chosen = board.find_row(str(data.get(name, "")))
        if chosen and chosen.key in allowed_keys:
            data[name] = board.stable_key(chosen)
            chosen_keys.add(chosen.key)
    form.data = data

    if len(rows) > MOST_RUNS_OFFERED:
        label = f"Find among all {len(rows):,} runs"
        form.fields["find"] = forms.CharField(label=label, required=False, widget=forms.SearchInput)
        wanted = str(data.get("find", "")).strip().casefold()
        found = [row.key for row in rows if wanted in str(row).casefold()]
        offered_keys = chosen_keys.union(found[:MOST_RUNS_OFFERED])
        rows = [row for row in rows if row.key in offered_keys]

    choices = [(board.stable_key(row), f"{row}, {board.measure.show(row.score)}") for row in rows]
    for name in field_names:
        field = form.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [*field.choices, *choices]  # type: ignore[misc]

"""The error viewer's filter, by label and by kind of error."""

from django import forms
from django.http import QueryDict

import scoring
from scoring.wording import clip
from submissions.presenters.results.scopes import Scope
from submissions.services.results.error_viewer import ERROR_KINDS
from submissions.services.results.note_index import NoteIndex

#: A run may have made up thousands of labels. The menu offers the gold's first, and then the most frequent.
MOST_LABELS_OFFERED = 1000
MOST_CHARACTERS_OFFERED = 50_000


class ErrorFilterForm(forms.Form):
    """Narrows the error viewer to one label, one kind of error, or both."""

    label = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(
        label="Kind of error", choices=[("", "Any"), *((kind, kind.title()) for kind in ERROR_KINDS)], required=False
    )

    def __init__(self, index: NoteIndex, query: QueryDict) -> None:
        super().__init__(query)
        self._index = index
        offered = _labels_to_offer(index)
        offered.add(query.get("label", ""))
        choices = [(label, clip(index.in_words(label))) for label in index.by_label if label in offered]
        self.fields["label"] = forms.ChoiceField(choices=[("", "All labels"), *choices], required=False)

    @property
    def chosen(self) -> dict[str, str]:
        """The filters that are set and valid, by name."""
        self.is_valid()  # Fills cleaned_data.
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def scope(self) -> list[Scope]:
        """What a download says of the filters."""
        facts = []
        if label := self.chosen.get("label"):
            words = self._index.in_words(label)
            facts.append(Scope(f"label-{words}", f"Only the label {words}."))
        if kind := self.chosen.get("kind"):
            facts.append(Scope(kind, f"Chosen by {kind} items."))
        return facts

    def tally(self, metrics: scoring.Metrics) -> dict[str, int]:
        """Return how many items have each status, or only the chosen kind of error."""
        tally = {"correct": metrics.correct}
        for kind, count_errors in ERROR_KINDS.items():
            tally[kind] = count_errors(metrics)
        if kind := self.chosen.get("kind", ""):
            return {kind: tally[kind]}
        return tally


def _labels_to_offer(index: NoteIndex) -> set[str]:
    by_label = index.by_label
    in_order = sorted(by_label, key=lambda label: (-by_label[label].gold, -by_label[label].predicted))
    offered = set()
    characters = 0
    for label in in_order[:MOST_LABELS_OFFERED]:
        characters += len(label)
        if characters > MOST_CHARACTERS_OFFERED:
            break
        offered.add(label)
    return offered

"""The filter that narrows a result page to one dataset, one slice, or a slice within a dataset."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django import forms

from challenge.refusals import ALLOWED, Verdict
from scoring.wording import clip, listing
from submissions.policy.results import can_filter
from submissions.policy.subsets import FEWEST_DOCUMENTS, MOST_VALUES, Subset
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.scopes import Scope
from submissions.services.results.subsets import subsets_of

PARAMETERS = ("dataset", "slice")
WHY_NOT_SHOWN = (
    f"A slice is shown if it is among its column’s {MOST_VALUES} largest, and if neither it nor what it leaves over "
    f"gives answers away: each needs {FEWEST_DOCUMENTS} documents or more, not all with the same gold."
)
NOT_HERE = Verdict("no_filter", "Only the leaderboard, the analysis and the figures can be filtered.")


class FilterOffer(NamedTuple):
    """The subsets that a page has, and whether this visitor may choose one now."""

    subsets: Sequence[Subset]
    verdict: Verdict = ALLOWED


def filter_offer(context: ResultsContext) -> FilterOffer:
    subsets = subsets_of(context.board)
    if not subsets:
        return FilterOffer([])
    verdict = can_filter(context.person, context.board.task, context.now)
    return FilterOffer(subsets if verdict else [], verdict)


def asks_for_subset(query: Mapping[str, Any]) -> bool:
    return any(query.get(name) for name in PARAMETERS)


def scope_of(subset: Subset) -> Scope:
    return Scope(subset.title, f"Only {subset.title}.")


class FilterForm(forms.Form):
    """Chooses a subset. A field with nothing to choose is hidden, but a value for it is still an error."""

    dataset = forms.CharField(required=False, strip=False)
    slice = forms.CharField(required=False, strip=False)

    def __init__(self, offer: FilterOffer, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        self.offer = offer
        #: What was chosen, once the form is found valid. None is the whole test set.
        self.subset: Subset | None = None
        self._datasets = {each.dataset: each.dataset for each in offer.subsets if each.dataset}
        self._slices = {each.slice: clip(f"{each.column}: {each.value}") for each in offer.subsets if each.column}
        self._set_choices("dataset", self._datasets)
        self._set_choices("slice", self._slices)
        self.order_fields([name for name in self.fields if name not in PARAMETERS])

    def _set_choices(self, name: str, choices: dict[str, str]) -> None:
        self.fields[name].widget = forms.HiddenInput()
        if choices:
            self.fields[name].widget = forms.Select(choices=[("", "All"), *choices.items()])

    def clean(self) -> None:
        chosen = {name: self.cleaned_data[name] for name in PARAMETERS if self.cleaned_data.get(name)}
        if not chosen:
            return
        if not self.offer.verdict:
            self.add_error(next(iter(chosen)), self.offer.verdict.reason)
            return
        for subset in self.offer.subsets:
            if subset.query == chosen:
                self.subset = subset
                return
        if "dataset" in chosen and chosen["dataset"] not in self._datasets:
            self.add_error("dataset", self._no_such_dataset(chosen["dataset"]))
        else:
            self.add_error("slice", self._no_such_slice(chosen["slice"]))

    def require_not_held(self) -> None:
        """Raise Refusal if a subset is asked for too early. The API tells this apart from a bad value."""
        if asks_for_subset(self.data) and self.offer.verdict.code == "held":
            self.offer.verdict.require()

    def _no_such_dataset(self, name: str) -> str:
        if not self._datasets:
            return "These results cannot be split by dataset. Leave this out."
        return f"These results have no dataset “{clip(name)}”. Choose from: {listing(self._datasets, 20)}."

    def _no_such_slice(self, asked: str) -> str:
        """Return the same words for a slice that is withheld as for one that does not exist."""
        if not self._slices:
            return f"These results have no slices to show. Leave this out. {WHY_NOT_SHOWN}"
        if asked in self._slices:
            return f"“{clip(asked)}” cannot be shown for this choice of dataset. Choose another. {WHY_NOT_SHOWN}"
        cure = f"Give COLUMN:VALUE, from: {listing(self._slices, 20)}."
        return f"These results have no slice “{clip(asked)}” to show. {cure} {WHY_NOT_SHOWN}"

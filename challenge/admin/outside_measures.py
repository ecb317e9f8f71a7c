"""The form field for a task's outside measures, with a line for each."""

from dataclasses import asdict
from typing import Any

from django import forms

from challenge.models.measures import OutsideMeasure
from scoring.wording import clip

LOWER = "lower is better"
HIGHER = "higher is better"
IMPORTED = "imported"
EXAMPLE = f"errors | Factual errors | {LOWER} | {IMPORTED}"
HELP = (
    "Scores from your own script, through “sharedtask judge”, or from a table that you import. Write one on a line: "
    f"its name, its title, and if so “{LOWER}” and “{IMPORTED}”. For example: {EXAMPLE}"
)


class OutsideMeasuresField(forms.CharField):
    """Reads lines such as `bertscore | BERTScore` as the entries of `Task.outside_measures`."""

    def __init__(self) -> None:
        widget = forms.Textarea({"rows": 3, "placeholder": "bertscore | BERTScore"})
        super().__init__(label="Measures", required=False, max_length=6000, widget=widget, help_text=HELP)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(_line(OutsideMeasure(**entry)) for entry in value)
        return value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.clean(self.prepare_value(initial)) != self.clean(data)

    def clean(self, value: Any) -> list[dict[str, Any]]:
        text: str = super().clean(value)
        return [asdict(_measure(line)) for line in text.splitlines() if line.strip()]


def _line(measure: OutsideMeasure) -> str:
    parts = [measure.name, measure.title]
    if not measure.higher_is_better:
        parts.append(LOWER)
    if measure.imported:
        parts.append(IMPORTED)
    return " | ".join(parts).rstrip(" |")


def _measure(line: str) -> OutsideMeasure:
    name, *others = [part.strip() for part in line.split("|")]
    title = ""
    if others and others[0] not in (LOWER, HIGHER, IMPORTED):
        title = others.pop(0)
    marks = {part.lower() for part in others if part}
    if not marks <= {LOWER, HIGHER, IMPORTED} or {LOWER, HIGHER} <= marks:
        raise forms.ValidationError(f"“{clip(line)}” cannot be read. Write it like “{EXAMPLE}”.")
    return OutsideMeasure(name, title, higher_is_better=LOWER not in marks, imported=IMPORTED in marks)

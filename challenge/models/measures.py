"""A task's outside measures: scores that the site does not compute, but gets from a judge or an import."""

from dataclasses import dataclass

import scoring


@dataclass(frozen=True)
class OutsideMeasure:
    """One entry of `Task.outside_measures`. A judge passes over a measure that is `imported`."""

    name: str
    title: str = ""
    higher_is_better: bool = True
    imported: bool = False

    @property
    def measure(self) -> scoring.Measure:
        """The measure as the engine describes it. Nothing is known of its scale."""
        return scoring.Measure(self.name, self.title or self.name, self.higher_is_better, (None, None))

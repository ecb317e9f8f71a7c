"""Combines several runs' answers to one document into those of their majority."""

from collections import Counter
from collections.abc import Sequence

from scoring.format import Annotation, Format


def majority_of(format: Format, answers: Sequence[Sequence[Annotation]]) -> Sequence[Annotation]:
    """Return what the vote answers. `answers` has each run's annotations, and the best run's come first."""
    if format.voting == "plurality":
        return _commonest_answer(answers)
    return _annotations_of_most(format, answers)


def _commonest_answer(answers: Sequence[Sequence[Annotation]]) -> Sequence[Annotation]:
    """Return the answer whose labels most runs give. Of several such, it is the best run's."""
    given = [annotations for annotations in answers if annotations]
    ballots = [tuple(item.label for item in annotations) for annotations in given]
    if not ballots:
        return ()
    winner = max(ballots, key=ballots.count)
    return given[ballots.index(winner)]


def _annotations_of_most(format: Format, answers: Sequence[Sequence[Annotation]]) -> list[Annotation]:
    """Return the annotations that more than half of the runs have, each as the best of those runs wrote it.

    Two runs have the same annotation if the format's primary criterion pairs theirs, so the vote is exactly as lenient
    as the score. An argument that is scored by itself, as an event's is, needs a majority of its own. The runs'
    annotations are changed on the way.
    """
    match = format.criteria[0].match
    candidates: list[Annotation] = []
    votes: Counter[Annotation] = Counter()
    for annotations in answers:
        # For each of this run's items, the candidate that it agrees with.
        seconded = {}
        if candidates and annotations:
            seconded = {item: candidate for candidate, item in match(candidates, annotations)}
        scored = format.counted(annotations)
        votes.update(seconded.get(item, item) for item in scored)
        new_items = set(scored).difference(seconded)
        for item in annotations:
            if item not in seconded:
                candidates.append(item)
            elif new_arguments := [argument for argument in item.arguments if argument in new_items]:
                seconded[item].arguments = [*seconded[item].arguments, *new_arguments]

    outvoted = {item for item, count in votes.items() if 2 * count <= len(answers)}
    elected = [item for item in candidates if item not in outvoted]
    for item in elected:
        if not outvoted.isdisjoint(item.arguments):
            item.arguments = [argument for argument in item.arguments if argument not in outvoted]
    return elected

"""Questions about the marks of an aligned note."""

from collections.abc import Iterable, Iterator

from scoring import Mark


def with_arguments(marks: Iterable[Mark]) -> Iterator[Mark]:
    """Yield each annotation, and then its arguments at every depth."""
    for mark in marks:
        yield mark
        yield from with_arguments(mark.arguments)


def errors_among(marks: Iterable[Mark]) -> list[Mark]:
    """Return the missed or spurious items among these annotations and their arguments."""
    return [mark for mark in with_arguments(marks) if mark.counted and mark.status != "correct"]


def in_same_place(one: Mark, other: Mark) -> bool:
    """Whether two annotations overlap, or are both about the whole note."""
    if one.start == one.end and other.start == other.end:
        return True
    return one.start < other.end and other.start < one.end

"""Tells whether two lists of answers for the same documents are one list, perhaps with its labels renamed."""

from collections import Counter
from collections.abc import Sequence

# Answers nearly all agree if at most this share differs,
_MOST_DISAGREEMENT = 0.1
# and at most this part of what would differ by chance. Two sets that are nearly all "no" agree without being the same.
_MOST_OF_CHANCE = 0.5

# Any answers that hardly repeat can be renamed to fit, so a renaming tells something only of few, often used labels.
_MOST_RENAMED_LABELS = 50
_FEWEST_USES_OF_A_LABEL = 5
_FEWEST_RENAMED_ANSWERS = 20

#: Each document's answer in the one list and in the other.
AnswerPairs = Sequence[tuple[str, str]]


def agree_beyond_chance(answers: AnswerPairs) -> bool:
    """Whether nearly all the documents have the same answer in both lists."""
    disagreement = sum(one != other for one, other in answers) / len(answers)
    uses = Counter(one for one, _ in answers)
    other_uses = Counter(other for _, other in answers)
    agreement_by_chance = sum(uses[answer] * other_uses[answer] for answer in uses) / len(answers) ** 2
    return disagreement <= min(_MOST_DISAGREEMENT, _MOST_OF_CHANCE * (1 - agreement_by_chance))


def agree_when_renamed(answers: AnswerPairs) -> bool:
    """Whether the second list is nearly the first under other names, such as 0 and 1 for no and yes."""
    label_count = len({one for one, _ in answers})
    other_count = len({other for _, other in answers})
    most_labels = min(_MOST_RENAMED_LABELS, len(answers) // _FEWEST_USES_OF_A_LABEL)
    if len(answers) < _FEWEST_RENAMED_ANSWERS or label_count < 2 or max(label_count, other_count) > most_labels:
        return False
    new_names: dict[str, str] = {}
    for (one, other), _uses in Counter(answers).most_common():
        if other not in new_names and one not in new_names.values():
            new_names[other] = one
    # No label has a line break, so those without a new name agree with none.
    return agree_beyond_chance([(one, new_names.get(other, "\n")) for one, other in answers])

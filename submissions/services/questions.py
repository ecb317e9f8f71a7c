"""Keeps runs' answers when the choices of a question are reworded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from challenge.models import Question
from submissions.models import Run


def rewordings(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """Return the new words for each choice that was replaced, line for line, by one that is new."""
    reworded = {}
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        old_lines = before[old_start:old_end]
        new_lines = after[new_start:new_end]
        if change != "replace" or len(old_lines) != len(new_lines):
            continue
        for old, new in zip(old_lines, new_lines, strict=True):
            if old not in after and new not in before:
                reworded[old] = new
    return reworded


def reword_answers(question: Question, reworded: Mapping[str, str]) -> Counter[str]:
    """Put the new words into the runs' answers, and count the runs for each old choice. Call inside `editing`."""
    counts: Counter[str] = Counter()
    runs = Run.objects.filter(task__in=question.challenge.tasks.all()).only("answers")
    for run in runs.select_for_update():
        given = run.answers.get(question.name)
        if not isinstance(given, list) or reworded.keys().isdisjoint(given):
            continue
        counts.update(reworded.keys() & given)
        run.answers[question.name] = [reworded.get(choice, choice) for choice in given]
        run.save(update_fields=["answers"])
    return counts

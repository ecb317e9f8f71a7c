"""Says what a source holds, for messages about one that does not hold what was expected."""

from collections import Counter
from collections.abc import Sequence

from scoring.inputs.files import SourceFile
from scoring.wording import listing, pluralize


def summarize_files(files: Sequence[SourceFile]) -> str:
    """Return a sentence on the kinds of these files: `It holds 60 .txt files, 1 other file.`"""
    if not files:
        return "It is empty."
    kinds: Counter[str] = Counter()
    for file in files:
        if file.extension:
            kinds[f".{file.extension} file"] += 1
        else:
            kinds["other file"] += 1
    phrases = [pluralize(number, kind) for kind, number in kinds.most_common()]
    return f"It holds {listing(phrases, 5)}."

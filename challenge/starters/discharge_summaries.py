"""Invented discharge summaries, with concepts, assertions and relations in the i2b2 2010 formats."""

from collections.abc import Iterator
from random import Random

from challenge.starters import discharge_phrases as phrases
from challenge.starters.sampling import vary


def discharge_summaries(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Yield the name and content of each `.txt`, `.con`, `.ast` and `.rel` file of a dataset."""
    rng = Random(dataset)
    for index in range(count):
        name = f"{dataset}-{index + 1:04}"
        files: dict[str, list[str]] = {"txt": [], "con": [], "ast": [], "rel": []}  # The lines of each kind of file.
        files["txt"].append(f"INVENTED RECORD {name} : describes no real person .")
        case = _invent_case(rng)
        for heading, sentences in phrases.SECTIONS.items():
            chosen = [sentence for chance, sentence in sentences if rng.random() < chance]
            if chosen:
                files["txt"].append(heading)
            for sentence in chosen:
                _add_sentence(files, vary(sentence, rng), case)
        for kind, lines in files.items():
            yield f"{name}.{kind}", "".join(f"{line}\n" for line in lines)


def _invent_case(rng: Random) -> dict[str, str]:
    """Choose one patient's illness, tests and drugs: the words for each `{field}` of the sentences."""
    fields = {**phrases.COMMON, **rng.choice(phrases.CASES)}
    first, second = rng.sample(phrases.CHRONIC, 2)
    fields["chronic"], fields["home_drug"] = first
    fields["other_chronic"], fields["other_home_drug"] = second
    return {field: vary(words, rng) for field, words in fields.items()}


def _add_sentence(files: dict[str, list[str]], template: str, case: dict[str, str]) -> None:
    """Fill in a sentence from the case, and add it and its concepts, assertions and relations to the files."""
    sentence, _, relations = template.partition(" # ")
    line = len(files["txt"]) + 1
    tokens: list[str] = []
    concepts = []
    for word in sentence.split():
        if not word.startswith("{"):
            tokens.append(word)
            continue
        field, _, assertion = word.strip("{}").partition(":")
        first = len(tokens)
        tokens += case[field].split()
        concept = f'c="{case[field].lower()}" {line}:{first} {line}:{len(tokens) - 1}'
        concepts.append(concept)
        concept_type = phrases.CONCEPT_TYPES[field]
        files["con"].append(f'{concept}||t="{concept_type}"')
        if concept_type == "problem":
            files["ast"].append(f'{concept}||t="problem"||a="{assertion or "present"}"')

    text = " ".join(tokens)
    files["txt"].append(text[0].upper() + text[1:])
    # Each relation is three words: its label, and the positions of its two concepts in the sentence.
    words = relations.split()
    for start in range(0, len(words), 3):
        label, left, right = words[start : start + 3]
        files["rel"].append(f'{concepts[int(left)]}||r="{label}"||{concepts[int(right)]}')

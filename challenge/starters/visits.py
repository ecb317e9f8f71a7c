"""Invented visits to a clinic, as tables: notes with a smoking status, and conversations with a summary."""

import csv
import io
from collections.abc import Iterator, Sequence
from random import Random

from challenge.starters.sampling import draw_by_weight, vary

# What a patient says, and how a clinician writes it.
_COMPLAINTS = {
    "I keep coughing, and nothing comes up": "a dry cough",
    "My head is pounding": "a throbbing headache",
    "I get winded on the stairs": "shortness of breath on exertion",
    "My lower back aches": "low back pain",
    "The room spins when I stand up": "dizziness on standing",
    "It hurts when I swallow": "a sore throat",
    "My ankles are puffy": "swelling of both ankles",
    "I have itchy red patches on my arms": "an itchy rash on the arms",
}
_DURATIONS = {
    "Since the day before yesterday": "two days",
    "Five days or so": "about five days",
    "Since this time last week": "one week",
    "A fortnight": "two weeks",
    "Since about a month ago": "about one month",
}
_REMEDIES = {
    "Nothing so far": "No treatment has been tried.",
    "Some ibuprofen, which helped a bit": "Ibuprofen gave partial relief.",
    "I stayed in bed, but it made no difference": "Rest did not help.",
    "Something from the pharmacy, and it got worse": "Symptoms worsened despite an over-the-counter remedy.",
}
_FEVERS = {"No, none": "The patient denies fever.", "Yes, mostly at night": "There has been fever at night."}

_SMOKING = {
    "never": "<Has never smoked|Denies any tobacco use|Lifelong non-smoker>. <|Partner smokes outdoors.>",
    "past": "<Quit smoking|Gave up cigarettes|Last smoked> <two|five|twelve> years ago.",
    "current": "<Smokes|Is down to|Tried to quit, but still has> <five|ten|twenty> cigarettes a day.",
    "unknown": "<Lives alone|Works night shifts|Drinks wine at weekends>.",
}
_SMOKING_WEIGHTS = {"never": 5, "past": 3, "current": 2, "unknown": 2}


def smoking_notes(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Yield the name and content of a table with the columns id, text and label."""
    rng = Random(dataset)
    rows = [["id", "text", "label"]]
    for number, status in enumerate(draw_by_weight(_SMOKING_WEIGHTS, count, rng), 1):
        name = f"{dataset}-{number:03}"
        _said, complaint = _choose(_COMPLAINTS, rng)
        _said, duration = _choose(_DURATIONS, rng)
        history = vary(_SMOKING[status], rng).strip()
        rows.append([name, f"INVENTED note {name}. Has had {complaint} for {duration}. {history}", status])
    yield f"{dataset}.csv", _as_csv(rows)


def conversations(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Yield the name and content of a table with the columns id, conversation and summary."""
    rng = Random(dataset)
    rows = [["id", "conversation", "summary"]]
    for number in range(1, count + 1):
        name = f"{dataset}-{number:03}"
        age = rng.randint(19, 88)
        said_complaint, complaint = _choose(_COMPLAINTS, rng)
        said_duration, duration = _choose(_DURATIONS, rng)
        said_fever, fever = _choose(_FEVERS, rng)
        said_remedy, remedy = _choose(_REMEDIES, rng)
        turns = [
            f"INVENTED conversation {name}",
            f"Doctor: How old are you, and what brings you in?\nPatient: I am {age}. {said_complaint}.",
            f"Doctor: For how long?\nPatient: {said_duration}.",
            f"Doctor: Any fever?\nPatient: {said_fever}.",
            f"Doctor: What have you tried?\nPatient: {said_remedy}.",
        ]
        summary = f"A {age}-year-old patient reports {complaint} for {duration}. {fever} {remedy}"
        rows.append([name, "\n".join(turns), summary])
    yield f"{dataset}.csv", _as_csv(rows)


def _choose(phrases: dict[str, str], rng: Random) -> tuple[str, str]:
    return rng.choice(list(phrases.items()))


def _as_csv(rows: Sequence[Sequence[str]]) -> str:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(rows)
    return table.getvalue()

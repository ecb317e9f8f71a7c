"""Invented social-history sections, with events in BRAT's standoff format."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from challenge.starters import social_phrases as phrases
from challenge.starters.sampling import deal, vary

_MARKUP = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
_ROLES = {"StatusTime": "Status", "StatusEmploy": "Status", "TypeLiving": "Type"}


def social_histories(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Yield the name and content of each `.txt` and `.ann` file of a dataset."""
    rng = Random(dataset)
    # The sources differ in style, which is the point of testing on one after training on the other.
    as_form = dataset.startswith("uw")
    stories = {topic: deal(weights, count, rng) for topic, weights in phrases.STORIES.items()}
    for index in range(count):
        name = f"{dataset}-{index + 1:04}"
        heading = "SOCIAL HISTORY" if as_form else "Social History:"
        note = _Note(f"INVENTED NOTE {name}: describes no real person.\n{heading}\n")
        pronouns = rng.choice(phrases.PRONOUNS)
        for template in _sentences({topic: hand[index] for topic, hand in stories.items()}, as_form, rng):
            sentence = vary(template.format(**phrases.WORDS, **pronouns).format(**pronouns), rng)
            note.add(sentence, own_line=as_form or _is_field(template))
        yield f"{name}.txt", note.text.rstrip() + "\n"
        yield f"{name}.ann", "".join(f"{line}\n" for line in note.annotations)


def _sentences(stories: dict[str, str], as_form: bool, rng: Random) -> list[str]:
    paragraphs = []
    denied = [topic for topic in phrases.SUBSTANCES if stories[topic] == "none"]
    if len(denied) > 1 and rng.random() < 0.6:
        *most, last = (f"[{phrases.SUBSTANCES[topic]}]({topic})" for topic in denied)
        paragraphs.append([f"[<Denies|No>](StatusTime=none) {', '.join(most)} or {last}."])
        stories = {topic: story for topic, story in stories.items() if topic not in denied}
    for topic, story in stories.items():
        paragraphs.append([_choose(phrases.SENTENCES[topic][key], as_form, rng) for key in story.split()])
    if not as_form:
        rng.shuffle(paragraphs)

    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    if rng.random() < 0.5:
        sentences.insert(0, rng.choice(phrases.OPENINGS))
    if rng.random() < 0.08:
        sentences.insert(0, rng.choice(phrases.PORTAL_MESSAGES))
    if rng.random() < 0.5 or not sentences:
        sentences.append(rng.choice(phrases.CLOSINGS))
    return sentences


def _choose(templates: tuple[str, ...], as_form: bool, rng: Random) -> str:
    field_weight = 4 if as_form else 0.15
    return rng.choices(templates, [field_weight if _is_field(template) else 1 for template in templates])[0]


def _is_field(template: str) -> bool:
    return ": " in template


class _Note:
    """A text and its annotation lines, grown one marked-up sentence at a time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.annotations: list[str] = []
        self._ids: Counter[str] = Counter()

    def add(self, sentence: str, *, own_line: bool) -> None:
        if not self.text.endswith("\n"):
            self.text += "\n" if own_line else " "
        triggers: list[str] = []
        arguments: list[str] = []
        position = 0
        for match in _MARKUP.finditer(sentence):
            self.text += sentence[position : match.start()]
            start = len(self.text)
            self.text += match[1]
            position = match.end()
            for tag in match[2].split():
                label, _, value = tag.partition("=")
                span = self._annotate("T", f"{label} {start} {len(self.text)}\t{match[1]}")
                if value:
                    self._annotate("A", f"{label}Val {span} {value}")
                (triggers if label in phrases.STORIES else arguments).append(f"{_ROLES.get(label, label)}:{span}")
        self.text += sentence[position:] + ("\n" if own_line else "")
        for trigger in triggers:
            self._annotate("E", " ".join([trigger, *arguments]))

    def _annotate(self, kind: str, body: str) -> str:
        self._ids[kind] += 1
        identifier = f"{kind}{self._ids[kind]}"
        self.annotations.append(f"{identifier}\t{body}")
        return identifier

"""Invented social-history sections, with events in BRAT's standoff format."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from challenge.starters import social_phrases as phrases
from challenge.starters.sampling import draw_by_weight, vary

# `[text](tags)`, as `social_phrases` describes it.
_MARKUP = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
# An argument's role in its event, where that is not the argument's own label.
_ROLE_OF_LABEL = {"StatusTime": "Status", "StatusEmploy": "Status", "TypeLiving": "Type"}


def social_histories(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Yield the name and content of each `.txt` and `.ann` file of a dataset."""
    rng = Random(dataset)
    # The sources differ in style, which is the point of testing on one after training on the other.
    as_form = dataset.startswith("uw")
    stories = {topic: draw_by_weight(weights, count, rng) for topic, weights in phrases.STORIES.items()}
    for index in range(count):
        name = f"{dataset}-{index + 1:04}"
        heading = "SOCIAL HISTORY" if as_form else "Social History:"
        note = _Note(f"INVENTED NOTE {name}: describes no real person.\n{heading}\n")
        pronouns = rng.choice(phrases.PRONOUNS)
        note_stories = {topic: drawn[index] for topic, drawn in stories.items()}
        for template in _sentence_templates(note_stories, as_form, rng):
            with_words = template.format(**phrases.WORDS, **pronouns)
            with_pronouns = with_words.format(**pronouns)  # Some of the words hold pronouns themselves.
            sentence = vary(with_pronouns, rng)
            note.add(sentence, own_line=as_form or _is_field(template))
        yield f"{name}.txt", note.text.rstrip() + "\n"
        yield f"{name}.ann", "".join(f"{line}\n" for line in note.annotations)


def _sentence_templates(stories: dict[str, str], as_form: bool, rng: Random) -> list[str]:
    """Choose the sentences that tell one note's story on each topic, with some unannotated ones around them."""
    paragraphs = []
    denied = [topic for topic in phrases.SUBSTANCES if stories[topic] == "none"]
    if len(denied) > 1 and rng.random() < 0.6:
        paragraphs.append([_shared_denial(denied)])
        stories = {topic: story for topic, story in stories.items() if topic not in denied}
    for topic, story in stories.items():
        paragraph = []
        for key in story.split():
            paragraph.append(_choose_template(phrases.SENTENCES[topic][key], as_form, rng))
        paragraphs.append(paragraph)
    if not as_form:
        rng.shuffle(paragraphs)

    sentences = []
    for paragraph in paragraphs:
        sentences += paragraph
    if rng.random() < 0.5:
        sentences.insert(0, rng.choice(phrases.OPENINGS))
    if rng.random() < 0.08:
        sentences.insert(0, rng.choice(phrases.PORTAL_MESSAGES))
    if rng.random() < 0.5 or not sentences:
        sentences.append(rng.choice(phrases.CLOSINGS))
    return sentences


def _shared_denial(topics: list[str]) -> str:
    """Return one sentence that denies several substances, such as “Denies tobacco, alcohol or drugs”."""
    substances = [f"[{phrases.SUBSTANCES[topic]}]({topic})" for topic in topics]
    return f"[<Denies|No>](StatusTime=none) {', '.join(substances[:-1])} or {substances[-1]}."


def _choose_template(templates: tuple[str, ...], as_form: bool, rng: Random) -> str:
    """Choose one way of saying something. A form prefers fields, and other notes prefer whole sentences."""
    field_weight = 4 if as_form else 0.15
    weights = [field_weight if _is_field(template) else 1 for template in templates]
    return rng.choices(templates, weights)[0]


def _is_field(template: str) -> bool:
    """Whether the template is a field of a form, such as "Tobacco use: never"."""
    return ": " in template


class _Note:
    """A text and its annotation lines, grown one marked-up sentence at a time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.annotations: list[str] = []
        self._ids: Counter[str] = Counter()

    def add(self, sentence: str, *, own_line: bool) -> None:
        """Append a sentence without its markup, and annotate its spans, their values and an event for each trigger."""
        if not self.text.endswith("\n"):
            self.text += "\n" if own_line else " "
        triggers: list[str] = []
        arguments: list[str] = []
        position = 0
        for match in _MARKUP.finditer(sentence):
            self.text += sentence[position : match.start()]
            start = len(self.text)
            words, tags = match.groups()
            self.text += words
            position = match.end()
            for tag in tags.split():
                label, _, value = tag.partition("=")
                span = self._annotate("T", f"{label} {start} {len(self.text)}\t{words}")
                if value:
                    self._annotate("A", f"{label}Val {span} {value}")
                role = _ROLE_OF_LABEL.get(label, label)
                if label in phrases.STORIES:  # A topic, such as Tobacco, triggers an event.
                    triggers.append(f"{role}:{span}")
                else:
                    arguments.append(f"{role}:{span}")
        self.text += sentence[position:]
        if own_line:
            self.text += "\n"
        for trigger in triggers:
            self._annotate("E", " ".join([trigger, *arguments]))

    def _annotate(self, kind: str, body: str) -> str:
        """Add an annotation line of kind T, A or E, and return its new identifier, such as "T3"."""
        self._ids[kind] += 1
        identifier = f"{kind}{self._ids[kind]}"
        self.annotations.append(f"{identifier}\t{body}")
        return identifier

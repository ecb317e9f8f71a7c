"""What is left in a challenge of the template that it began as."""

from challenge.models import Dataset

#: The change note of a dataset that came with a template.
SAMPLE_NOTE = "Invented sample data."
SAMPLE_CONTACT = "organizers@example.org"
#: What the templates' texts say of themselves and of their data, in lower case.
SAMPLE_PHRASES = (
    "this text is a sample",
    "a sample citation",
    "these rules are a sample",
    "this agreement is a sample",
    "are invented and describe no real person",
    "the sample records are invented",
    "the sample notes are invented",
)


def holds_sample_data(dataset: Dataset) -> bool:
    """Whether the dataset's file is still the template's, even if its parts were declared anew."""
    return dataset.versions.filter(note=SAMPLE_NOTE, file=dataset.version.file_id).exists()


def sample_phrase(text: str) -> str:
    """Return the first words of a template's sample that are still in the text, or "" if there are none."""
    words = " ".join(text.casefold().split())
    for phrase in SAMPLE_PHRASES:
        if phrase in words:
            return phrase
    return ""

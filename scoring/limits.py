"""How large an input may be."""

from dataclasses import dataclass

from scoring import wording

MB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """`dataset_bytes` bounds the gold or the texts, packed and unpacked. The others bound a run."""

    upload_bytes: int = 50 * MB
    unpacked_bytes: int = 200 * MB
    files: int = 50_000
    annotations_per_document: int = 20_000
    dataset_bytes: int = 1024 * MB

    def for_dataset(self) -> "Limits":
        # A dataset has a text and several annotation files where a run has one file.
        return Limits(
            self.dataset_bytes, self.dataset_bytes, self.files * 10, self.annotations_per_document, self.dataset_bytes
        )

    @property
    def annotation_file_bytes(self) -> int:
        """A kilobyte for each annotation allowed, so that a huge file is refused before it is in memory."""
        return max(MB, 1024 * self.annotations_per_document)


# The site still imports this from here.
size_in_words = wording.size_in_words

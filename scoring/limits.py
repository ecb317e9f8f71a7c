"""How large an input may be."""

from dataclasses import dataclass, replace

MB = 1024 * 1024
#: The most characters in a run's label.
LONGEST_LABEL = 1000


@dataclass(frozen=True)
class Limits:
    """The most that the engine reads. `dataset_bytes` bounds the gold or the texts, and the others bound a run."""

    upload_bytes: int = 50 * MB
    unpacked_bytes: int = 200 * MB
    files: int = 50_000
    annotations_per_document: int = 20_000
    dataset_bytes: int = 1024 * MB

    def for_dataset(self) -> "Limits":
        """Return the limits to open a dataset with: `dataset_bytes` bounds it both packed and unpacked."""
        return Limits(
            upload_bytes=self.dataset_bytes,
            unpacked_bytes=self.dataset_bytes,
            # A dataset has a text and several annotation files where a run has one file.
            files=self.files * 10,
            annotations_per_document=self.annotations_per_document,
            dataset_bytes=self.dataset_bytes,
        )

    def for_run(self, expected_files: int) -> "Limits":
        """Return the limits for a run that is complete with so many files. A lowered limit on files stays as it is."""
        if self.files < Limits.files:
            return self
        # Each may come with its text, and a Mac adds a hidden file for both.
        return replace(self, files=max(self.files, 4 * expected_files + 1000))

    @property
    def annotation_file_bytes(self) -> int:
        """The largest size of one annotation file: a kilobyte for each annotation allowed.

        It lets a huge file be refused before it is in memory.
        """
        return max(MB, 1024 * self.annotations_per_document)

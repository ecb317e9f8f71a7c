"""The paper by which a challenge is cited."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Citation:
    """What a challenge's `citation_` columns hold. Each author is "Family, Given", or the name of a group."""

    title: str
    authors: list[str]
    venue: str
    year: int | None
    doi: str
    url: str

    def __str__(self) -> str:
        """Write it as in a list of references, without its link."""
        parts = ["; ".join(self.authors), str(self.year or ""), self.title, self.venue]
        sentences = []
        for part in filter(None, parts):
            sentences.append(part if part.endswith((".", "?", "!")) else f"{part}.")
        return " ".join(sentences)

    @property
    def link(self) -> str:
        """Where the paper is: at its DOI, or else at its URL. Empty if it has neither."""
        if self.doi:
            return f"https://doi.org/{self.doi}"
        return self.url

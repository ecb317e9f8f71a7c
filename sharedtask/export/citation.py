"""Says how to cite a challenge, in BibTeX and in the Citation File Format (CFF) 1.2.0."""

import re
from datetime import date
from typing import Any
from urllib.parse import quote, urlsplit

import yaml
from django.conf import settings

from challenge.models import Challenge
from challenge.models.citations import Citation

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
# CFF's own patterns. A value that does not fit would make the whole file invalid.
CFF_DOI = re.compile(r"10\.\d{4,9}(\.\d+)?/[A-Za-z0-9:/_;\-.()\[\]\\]+")
CFF_EMAIL = re.compile(r"\S+@\S+\.\S{2,}")
# BibTeX counts braces even after a backslash, so they are written as words.
_BIBTEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)


def bibtex(challenge: Challenge, released: date) -> str:
    """Return an entry for the paper that the organizers name, or else for the challenge itself."""
    citation = challenge.citation or _own_citation(challenge, released)
    fields = {
        "author": " and ".join(_bibtex_author(author) for author in _authors(challenge)),
        "title": f"{{{_escape(citation.title)}}}",  # The braces keep its capitals.
        "journal": _escape(citation.venue),
        "year": str(citation.year or ""),
        "doi": _url_safe(citation.doi),
        "url": _url_safe(citation.url),
    }
    kind = "article" if citation.venue else "misc"
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@{kind}{{{challenge.slug},\n{''.join(lines)}}}\n"


def citation_file(challenge: Challenge, released: date) -> str:
    """Return a CITATION.cff that describes the results, and prefers the organizers' paper if they name one."""
    own = _own_citation(challenge, released)
    fields: dict[str, Any] = {
        "cff-version": "1.2.0",
        "message": "If you use these results, please cite them as below.",
        "type": "dataset",
        "title": own.title,
        "authors": _cff_authors(challenge),
        "date-released": released.isoformat(),
        "url": own.url,
    }
    if CFF_EMAIL.fullmatch(challenge.contact):
        fields["contact"] = [{"name": _organizers(challenge), "email": challenge.contact}]
    if challenge.citation:
        fields["message"] = "If you use these results, please cite the paper under preferred-citation."
        fields["preferred-citation"] = _cff_reference(challenge, challenge.citation)
    return str(yaml.safe_dump(_without_blanks(fields), allow_unicode=True, sort_keys=False))


def _own_citation(challenge: Challenge, released: date) -> Citation:
    """Describe the challenge itself. Its URL is left out if only this machine could open it."""
    url = settings.SITE_URL + challenge.get_absolute_url()
    if urlsplit(url).hostname in LOCAL_HOSTS:
        url = ""
    return Citation(title=challenge.title, authors=[], venue="", year=released.year, doi="", url=url)


def _organizers(challenge: Challenge) -> str:
    return f"The organizers of {challenge.title}"


def _authors(challenge: Challenge) -> list[dict[str, str]]:
    """Return the authors with CFF's keys. The organizers' accounts are not public, so they stand as a group."""
    authors = []
    for author in challenge.citation_authors:
        family_names, _, given_names = author.partition(",")
        if family_names.strip() and given_names.strip():
            authors.append({"family-names": family_names.strip(), "given-names": given_names.strip()})
        else:
            authors.append({"name": author})
    return authors or [{"name": _organizers(challenge)}]


def _cff_authors(challenge: Challenge) -> list[dict[str, str]]:
    """Return the authors. CFF refuses two that are equal, so a namesake gets an alias."""
    distinct: list[dict[str, str]] = []
    for place, author in enumerate(_authors(challenge), 1):
        if author in distinct:
            author["alias"] = f"author {place}"
        distinct.append(author)
    return distinct


def _cff_reference(challenge: Challenge, citation: Citation) -> dict[str, Any]:
    fields = {
        "type": "article" if citation.venue else "generic",
        "title": citation.title,
        "authors": _cff_authors(challenge),
        "journal": citation.venue,
        "year": citation.year,
        "doi": citation.doi if CFF_DOI.fullmatch(citation.doi) else "",
        "url": _url_safe(citation.url or citation.link),
    }
    return _without_blanks(fields)


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _bibtex_author(author: dict[str, str]) -> str:
    """Write an author. Braces keep BibTeX from splitting a group's name, or a part that holds a comma or "and"."""
    if "name" in author:
        return f"{{{_escape(author['name'])}}}"
    parts = []
    for part in (author["family-names"], author["given-names"]):
        escaped = _escape(part)
        if re.search(r",|\band\b", part, re.IGNORECASE):
            escaped = f"{{{escaped}}}"
        parts.append(escaped)
    return ", ".join(parts)


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(_BIBTEX_ESCAPES)


def _url_safe(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=<>")

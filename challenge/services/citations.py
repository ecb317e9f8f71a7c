"""Checking the citation that the organizers give."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from challenge.models import Challenge
from challenge.refusals import Invalid

_DOI_PREFIX = re.compile(r"^(doi:\s*|(https?://)?(dx\.)?doi\.org/)", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{4,9}/\S+")


def clean_citation(challenge: Challenge) -> None:
    """Put the challenge's DOI into its bare form, without saving. Raise `Invalid` if the citation is faulty."""
    challenge.citation_doi = _DOI_PREFIX.sub("", challenge.citation_doi.strip())
    required = [challenge.citation_title, challenge.citation_authors]
    optional = [challenge.citation_venue, challenge.citation_year, challenge.citation_doi, challenge.citation_url]
    faults = []
    if any(required + optional) and not all(required):
        faults.append("The citation needs a title and at least one author.")
    if challenge.citation_year is not None and not 1000 <= challenge.citation_year <= 9999:
        faults.append("The citation's year needs four digits.")
    if challenge.citation_doi and not _DOI.fullmatch(challenge.citation_doi):
        faults.append("The citation's DOI is not one. Write it like 10.1234/abcd.")
    if challenge.citation_url and not _is_web_address(challenge.citation_url):
        faults.append("The citation's URL is not one. Write it like https://example.org/paper.")
    if faults:
        raise Invalid(*faults)


def _is_web_address(url: str) -> bool:
    try:
        URLValidator(["http", "https"])(url)
    except ValidationError:
        return False
    return True

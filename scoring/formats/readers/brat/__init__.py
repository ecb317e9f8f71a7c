"""BRAT standoff: its .ann files and its annotation.conf."""

from scoring.formats.readers.brat.base import SCHEME, BratFormat
from scoring.formats.readers.brat.file import BratFile, Event, Relation
from scoring.formats.readers.brat.lines import Span

__all__ = ["SCHEME", "BratFile", "BratFormat", "Event", "Relation", "Span"]

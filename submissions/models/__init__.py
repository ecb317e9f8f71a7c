"""Runs, their arrival and evaluations, gold corrections, and editions of the results."""

from submissions.models.arrivals import Inbox, Outcome, TurnedAway
from submissions.models.evaluations import Evaluation
from submissions.models.imports import BlindCode, ScoreImport
from submissions.models.note_files import NoteFile
from submissions.models.outside import Judge, Judging, OutsideResult
from submissions.models.papers import Paper
from submissions.models.rescoring import Rescore, RescoreItem
from submissions.models.results import Edition, StoredBundle
from submissions.models.runs import Run

__all__ = [
    "BlindCode",
    "Edition",
    "Evaluation",
    "Inbox",
    "Judge",
    "Judging",
    "NoteFile",
    "Outcome",
    "OutsideResult",
    "Paper",
    "Rescore",
    "RescoreItem",
    "Run",
    "ScoreImport",
    "StoredBundle",
    "TurnedAway",
]

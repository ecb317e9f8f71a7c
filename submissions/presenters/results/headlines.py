"""The sentences that say who won a track, and how far its test can be trusted."""

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from scoring.analysis.choice_of_test import BOOTSTRAP, FEWEST_FOR_BOOTSTRAP, NO_TEST
from submissions.services.results.board import Board
from submissions.services.results.rows import ALPHA, Track

NO_TEAMS = "No team has a scored run here."
MOST_TEAMS_NAMED = 15


def headline(board: Board, track: Track) -> str:
    """Return one sentence on who won, who cannot be told apart from them, and by which p."""
    winners = [row.team for row in track.teams if row.rank == 1]
    if _has_unlisted_winner(board, track):
        return "A team in first place is no longer listed: see the latest edition."
    if not winners and any(not row.is_baseline for row in track.rows):
        return "No team is ranked here."
    if not winners:
        return NO_TEAMS
    if track.summary["teams"] == 1:
        return f"{winners[0]} is the only team ranked here."
    if len(winners) == 1:
        who_won = f"{winners[0]} ranks first"
        pronoun = "it"
    else:
        who_won = f"{get_text_list([*_first_names(winners)], 'and')} share first place"
        pronoun = "them"
    if len(winners) == track.summary["teams"] or not track.is_tested:
        return f"{who_won}."
    close = _close_to_winner(board, track)
    if not close:
        return f"{who_won}, significantly ahead of every other team (raw p < .05, {board.method} test)."
    names = get_text_list([*close], "and")
    return f"{who_won}, but {names} cannot be told apart from {pronoun} (raw p ≥ .05, {board.method} test)."


def _first_names(names: list[str]) -> list[str]:
    """Return the names, or if they are many, the first of them and how many follow."""
    if len(names) <= MOST_TEAMS_NAMED + 1:
        return list(names)
    return [*names[:MOST_TEAMS_NAMED], f"{len(names) - MOST_TEAMS_NAMED:,} more teams"]


def _has_unlisted_winner(board: Board, track: Track) -> bool:
    """Whether a later edition has hidden a team that won this one."""
    return any(row.rank == 1 and row.track == track.name and not row.listed for row in board.all_rows)


def _close_to_winner(board: Board, track: Track) -> list[str]:
    """Name the teams that cannot be told apart from a winner. Those that are not listed are only counted."""
    keys = track.summary["close_to_winner"]
    listed = [board.listed_rows[key].team for key in keys if key in board.listed_rows]
    names = _first_names(listed)
    unlisted = len(keys) - len(listed)
    if unlisted:
        names.append(f"{unlisted} team{pluralize(unlisted)} that {pluralize(unlisted, 'is,are')} not listed")
    return names


def no_test_possible(board: Board) -> str:
    """Return the sentence for results without tests."""
    if board.method == NO_TEST:
        return f"With only {_units(board)}, no test or interval is possible."
    return f"No test is possible, since {board.metric} is known only as a total, not for each {board.noun.singular}."


def few_documents(board: Board) -> str:
    """Return what it means for the tests that there are few documents, or "" if there are enough."""
    if board.method == NO_TEST:
        return no_test_possible(board)
    if not board.supports_tests or not 0 < board.units < FEWEST_FOR_BOOTSTRAP:
        return ""
    if board.method == BOOTSTRAP:
        return f"With only {_units(board)}, the bootstrap’s p is too small and its intervals are too narrow."
    text = f"With only {_units(board)}, p comes from the randomization test, and the intervals are too narrow."
    # Swapping none and swapping all always give the real difference.
    smallest_p = 2 / 2**board.units
    if smallest_p >= ALPHA:
        text += " So few cannot show any difference to be significant."
    return text


def _units(board: Board) -> str:
    """Return what the tests draw from, such as "3 notes" or "3 groups of notes"."""
    if board.stored.get("has_groups"):
        return f"{board.units} group{pluralize(board.units)} of {board.noun.plural}"
    return board.noun.counted(board.units)

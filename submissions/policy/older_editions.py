"""What a correction hides in a task's older editions. The same scores under a name there would give a team away."""

from collections import defaultdict
from typing import Any

from challenge.models import Task, Team
from scoring.ranking import merit
from submissions.models import Edition
from submissions.policy.disclosure import teams_below_mean

#: A run in an edition's stored leaderboard.
Entry = dict[str, Any]


def pseudonyms_to_add(older: Edition, teams: list[Team]) -> dict[Team, str]:
    """Return the pseudonym of each of these teams that the edition shows under another name."""
    shown = {}
    for entry in older.board["entries"]:
        team_id = entry["team_id"]
        shown[team_id] = older.pseudonyms.get(str(team_id))
        if not shown[team_id] and entry["pseudonymous"]:
            shown[team_id] = entry["team"]
    return {team: team.pseudonym for team in teams if team.pk in shown and shown[team.pk] != team.pseudonym}


def teams_with_pseudonyms(task: Task) -> list[Team]:
    return list(task.challenge.teams.exclude(pseudonym=""))


def awaits_pseudonym(task: Task, ranked_team_ids: set[int]) -> bool:
    """Whether a published edition lacks the pseudonym of a team that has dropped out of the results since."""
    in_an_edition = Team.objects.filter(runs__task=task, runs__evaluations__editions__number__isnull=False)
    dropped_out = in_an_edition.exclude(pseudonym="").exclude(pk__in=ranked_team_ids)
    teams = list(dropped_out.distinct())
    if not teams:
        return False
    return any(pseudonyms_to_add(older, teams) for older in task.editions.without_details().published())


def entries_to_unlist(older: Edition, newest: Edition) -> list[Entry]:
    """Return the runs that the older edition still lists, and must not once the newest is out.

    They are those of teams that the newest does not list, and of teams that were below the older edition's own mean.
    """
    if not newest.task.above_mean_only:
        return []
    entries: list[Entry] = older.board["entries"]
    unlisted_now = [entry for entry in newest.board["entries"] if not entry["listed"]]
    unlisted_run_ids = {entry["run_id"] for entry in unlisted_now}

    hidden = {_team_in_track(entry) for entry in unlisted_now}
    hidden |= {_team_in_track(entry) for entry in entries if entry["run_id"] in unlisted_run_ids}  # It changed track.
    hidden |= _below_mean(older)
    still_listed = [entry for entry in entries if entry["listed"] and entry["key"] not in older.unlisted]
    return [entry for entry in still_listed if _team_in_track(entry) in hidden]


def _team_in_track(entry: Entry) -> tuple[int | None, str]:
    return entry["team_id"], entry["track"]


def _below_mean(edition: Edition) -> set[tuple[int | None, str]]:
    """Return each team, with its track, whose ranked run is below that track's mean."""
    merits_by_track: dict[str, dict[int | None, float]] = defaultdict(dict)
    measures = edition.board.get("measures")
    higher_is_better = not measures or measures[0]["higher_is_better"]
    for entry in edition.board["entries"]:
        if entry["rank"]:
            score = entry.get("score", entry["f1"])
            merits_by_track[entry["track"]][entry["team_id"]] = merit(score, higher_is_better)
    below = set()
    for track, merits in merits_by_track.items():
        below |= {(team_id, track) for team_id in teams_below_mean(merits)}
    return below

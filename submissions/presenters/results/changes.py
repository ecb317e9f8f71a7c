"""What would change, for an organizer to inspect: between two editions, or with a correction."""

from dataclasses import dataclass

from challenge.models import Task, Team
from submissions.models import Edition, RescoreItem, Run
from submissions.policy.older_editions import entries_to_unlist, pseudonyms_to_add, teams_with_pseudonyms
from submissions.policy.ranking import TeamRank, rank_task
from submissions.presenters.results.cells import ABSENT
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow


def edition_changes(before: Board, after: Board) -> list[str]:
    """Return a sentence for each difference between two editions. They name teams that are not listed."""
    old_rows = {row.run_id: row for row in before.all_rows}
    new_rows = {row.run_id: row for row in after.all_rows}
    changes = []
    new_gold = after.stored["gold"]
    if new_gold and new_gold != before.stored["gold"]:
        changes.append(f"The gold is now {', '.join(new_gold)}.")
    if after.metric != before.metric:
        changes.append(f"Runs are now ranked by {after.metric}, in place of {before.metric}.")
    if after.method != before.method:
        changes.append(f"The test is now {after.method}, in place of {before.method}.")
    if [str(vote) for vote in after.votes] != [str(vote) for vote in before.votes]:
        changes.append(f"{after.votes[0]} is added." if after.votes else "The majority vote is taken out.")
    for run_id, row in old_rows.items():
        if run_id not in new_rows:
            changes.append(f"{row} is taken out.")
    for run_id, row in new_rows.items():
        if run_id in old_rows:
            if differences := _row_differences(_in_words(old_rows[run_id], before), _in_words(row, after)):
                changes.append(f"{row}: {', '.join(differences)}.")
        elif row.rank:
            changes.append(f"{row} is added, at rank {row.rank}.")
        else:
            changes.append(f"{row} is added.")
    return changes


def older_edition_changes(older_editions: list[Edition], draft: Edition) -> list[str]:
    """Return a sentence for each name that publishing the draft would take out of an older edition."""
    teams = teams_with_pseudonyms(draft.task)
    changes = []
    for older in older_editions:
        for team, pseudonym in pseudonyms_to_add(older, teams).items():
            changes.append(f"Edition {older.number} will show {team} as {pseudonym}.")
        names = sorted({entry["team"] for entry in entries_to_unlist(older, draft)})
        if names:
            changes.append(f"Edition {older.number} will no longer list {', '.join(names)}.")
    return changes


def _row_differences(old: dict[str, str], new: dict[str, str]) -> list[str]:
    """Return phrases such as "rank 2 → 1"."""
    return [f"{name} {old[name]} → {new[name]}" for name in new if old[name] != new[name]]


def _in_words(row: BoardRow, board: Board) -> dict[str, str]:
    return {
        "name": row.team,
        "track": row.track,
        "score": board.measure.show(row.score),
        "rank": str(row.rank or "none"),
        "listed": "yes" if row.listed else "no",
    }


@dataclass(frozen=True)
class RankChange:
    """A team's rank, with its ranked run, before a change and after it.

    Either is None if the team has no score that is defined there.
    """

    team: Team | None
    before: TeamRank | None
    after: TeamRank | None

    @property
    def score_change(self) -> str:
        """The new score less the old, as it is shown."""
        if self.before is None or self.after is None:
            return ABSENT
        old = self.before.score
        new = self.after.score
        assert old.value is not None and new.value is not None
        return f"{new.value - old.value:+.{new.measure.decimals}f}"

    @property
    def places_gained(self) -> int:
        if self.before is None or self.after is None:
            return 0
        return self.before.rank - self.after.rank


def rank_changes(before: Task, after: Task, items: list[RescoreItem]) -> dict[str, list[RankChange]]:
    """Return what a correction does to each team, given the task as it is scored before and after."""
    old_rankings = rank_task(before, {item.run_id: item.before for item in items if item.before})
    new_rankings = rank_task(after, {item.run_id: item.after for item in items if item.after})
    return ranking_changes(old_rankings, new_rankings)


def ranking_changes(
    old_rankings: dict[str, list[TeamRank]], new_rankings: dict[str, list[TeamRank]]
) -> dict[str, list[RankChange]]:
    """Return each team's change, in the new order, by the title of each track that has teams."""
    changes_by_track = {}
    for track, new_ranking in new_rankings.items():
        old_by_team = {ranked.run.team_id: ranked for ranked in old_rankings[track]}
        changes = []
        for after in new_ranking:
            changes.append(RankChange(after.run.team, old_by_team.pop(after.run.team_id, None), after))
        for before in old_by_team.values():
            changes.append(RankChange(before.run.team, before, None))
        if changes:
            changes_by_track[Run.Track(track).label] = changes
    return changes_by_track

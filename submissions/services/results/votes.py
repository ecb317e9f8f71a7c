"""The majority vote of a track's top teams, which the scorer works out from their runs' files and scores."""

import json
import logging
from collections.abc import Sequence
from contextlib import ExitStack

import scoring
from challenge.models import Task
from challenge.policy.votes import FEWEST_VOTERS
from challenge.services.files import local_path
from challenge.services.jobs import JobFailure
from submissions.models import Evaluation, Run
from submissions.services.results.evidence import read_evidence, with_known_words, words_of_gold
from submissions.services.results.note_files import gold_of
from submissions.services.results.rows import BoardRow
from submissions.services.scorer_pool import SCORERS, TaskData
from submissions.services.scoring_limits import scorer_seconds

logger = logging.getLogger(__name__)


def voters_among(task: Task, teams: Sequence[BoardRow]) -> Sequence[BoardRow]:
    """Return the runs that vote, given a track's ranked runs. There are none if too few could."""
    voters = teams[: task.majority_vote]
    if len(voters) < FEWEST_VOTERS:
        return []
    return voters


def score_vote(task: Task, voters: Sequence[BoardRow], signature: str) -> tuple[BoardRow, scoring.Evidence] | None:
    """Return the vote's row and its public evidence, or None if it cannot be scored as the runs were.

    `signature` is that of the edition's scores. A vote that fails never holds the results back.
    """
    runs = Run.objects.select_related("file").in_bulk([row.run_id for row in voters])
    versions = gold_of(Evaluation.objects.defer("counts").get(pk=voters[0].evaluation_id))
    seconds = len(voters) * scorer_seconds(versions)
    with ExitStack() as stack:
        files = [runs[row.run_id].file for row in voters]
        named_paths = [(file.name, stack.enter_context(local_path(file))) for file in files]
        try:
            outcome = SCORERS.score_vote(TaskData(task, versions), named_paths, seconds)
        except JobFailure as failure:
            logger.warning("The majority vote of task %s could not be scored: %s", task.pk, failure)
            return None
    evidence = read_evidence(task, json.loads(outcome["counts"]))
    evidence = with_known_words(evidence, words_of_gold(task, evidence)).without_names()
    if evidence.signature != signature or evidence.score is None:
        return None
    track = voters[0].track
    row = BoardRow(
        key=f"vote-{track}",
        run_id=0,
        evaluation_id=0,
        team_id=None,
        team=f"Majority vote of the top {len(voters)}",
        pseudonymous=False,
        name="",
        slot=None,
        track=track,
        rank=None,
        listed=True,
        precision=outcome.get("precision"),
        recall=outcome.get("recall"),
        f1=outcome.get("f1"),
        score=evidence.score,
        scores=evidence.scores,
        voters=len(voters),
    )
    return row, evidence

"""A run's own pages."""

import scoring
from challenge.refusals import Conflict
from submissions.models import Evaluation, Run
from submissions.presenters.results.analysis import breakdown_sections
from submissions.presenters.results.sheets import Page
from submissions.services.results.analysis import analyse


def evaluation_of(run: Run) -> Evaluation:
    if run.evaluation is None:
        raise Conflict("not_scored", "This run has no score. Its receipt says why.")
    return run.evaluation


def run_page(run: Run) -> Page:
    counts = scoring.Counts.from_json(evaluation_of(run).counts)
    return Page(breakdown_sections(run.task, run.label, analyse([counts])))

"""A run's own breakdowns, for its team and the organizers. Its labels are shown as it wrote them."""

from datetime import datetime

from django.http import QueryDict

from challenge.policy.users import Person
from submissions.models import Run
from submissions.policy.results import can_filter
from submissions.policy.subsets import public_subsets
from submissions.presenters.results.breakdowns import breakdown_sections, subset_hint
from submissions.presenters.results.filters import FilterForm, FilterOffer, scope_of
from submissions.presenters.results.measures import NamedScores, measure_sections
from submissions.presenters.results.runs import evidence_of
from submissions.presenters.results.sections import Page, Section
from submissions.services.results.analysis import analyse
from submissions.services.results.ranking_measure import ranking_first, ranks_by_f1
from submissions.services.results.restriction import restricted


def run_breakdowns_page(person: Person, run: Run, now: datetime, query: QueryDict) -> Page:
    evidence = evidence_of(run)
    verdict = can_filter(person, run.task, now)
    subsets = public_subsets(evidence) if verdict else []
    form = FilterForm(FilterOffer(subsets, verdict), query)
    if not form.is_valid():
        return Page([], form)
    if form.subset:
        evidence = restricted(evidence, form.subset)
    analysis = analyse([evidence], form.subset)
    sections = breakdown_sections(run.task, run.label, analysis)
    if not ranks_by_f1(evidence):
        runs = [NamedScores(run.label, evidence.scores)]
        sections = [*measure_sections(run.task, ranking_first(evidence), runs, analysis), *sections]
    if not form.subset:
        return Page(sections, form if subsets else None)
    about = Section("about", "", hints=[subset_hint(run.task, form.subset, analysis)])
    page = Page([about, *sections], form)
    page.describe(scope_of(form.subset))
    return page

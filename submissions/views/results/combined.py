"""The public page of a combined ranking, and its part in the overview of a challenge's results."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenge.models import Challenge
from challenge.presenters.requests import now_of, person_in
from challenge.refusals import Refusal
from submissions.presenters.results.combined import combined_file_prefix, combined_headline, combined_page, track_title
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.services.results.combined import open_ranking
from submissions.views.results.rendering import page_or_download, render_results

TEMPLATE = "results/combined.html"


@require_safe
def ranking_page(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    person = person_in(request, slug)
    ranking = get_object_or_404(person.challenge.rankings, name=name)
    try:
        results = open_ranking(ranking, now_of(request))
    except Refusal as refusal:
        return render_results(request, TEMPLATE, person, {"ranking": ranking, "reason": refusal.detail}, refusal.status)
    variables: dict[str, Any] = {"ranking": ranking, "results": results}
    if person.is_organizer:
        variables["split_teams"] = results.count_split_teams()
    page = combined_page(results, PaperMarks(person.challenge, now_of(request)), person.team)
    return page_or_download(request, TEMPLATE, person, page, combined_file_prefix(results), variables)


def ranking_summaries(challenge: Challenge, now: datetime) -> list[dict[str, Any]]:
    """Return each ranking with who leads each of its tracks, or with the reason why it is not out."""
    papers = PaperMarks(challenge, now)
    summaries: list[dict[str, Any]] = []
    for ranking in challenge.rankings.all():
        try:
            results = open_ranking(ranking, now)
        except Refusal as refusal:
            summaries.append({"ranking": ranking, "reason": refusal.detail})
            continue
        headlines = []
        for track_name, rows in results.tracks.items():
            headlines.append((track_title(results, track_name), combined_headline(results, rows, papers)))
        summaries.append({"ranking": ranking, "headlines": headlines})
    return summaries

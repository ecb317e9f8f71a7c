"""What all result views do: find the run, and answer with a page or with one of its tables."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404

from challenge.policy.users import Person
from challenge.presenters.requests import TABLE_DOWNLOAD, task_named
from challenge.views.rendering import render_page
from submissions.models import Run
from submissions.presenters.results.downloads import csv_response, latex_response, sheet_named
from submissions.presenters.results.paging import paginate
from submissions.presenters.results.sections import Page

NEVER_STORE = "private, no-store"


def run_or_404(person: Person, task_name: str, pk: int) -> Run:
    runs = task_named(person, task_name).runs.select_related("team", "file", "evaluation")
    return get_object_or_404(runs.defer("evaluation__counts"), pk=pk)


def render_results(
    request: HttpRequest, template: str, person: Person, variables: dict[str, Any], status: int = 200
) -> HttpResponse:
    """Render a template in the challenge's Results section."""
    # No clock in the page: it has no countdown, and may be cached for others.
    response = render_page(request, template, person, {"section": "results", "now": None, **variables}, status)
    response["Cache-Control"] = NEVER_STORE if person.user else "no-cache"
    return response


def page_or_download(
    request: HttpRequest, template: str, person: Person, page: Page, file_prefix: str, variables: dict[str, Any]
) -> HttpResponse:
    """Render the page, or send one of its tables for `?download=TABLE.csv` or `?download=TABLE.tex`."""
    if page.is_valid and "download" in request.GET:
        return _download(page, request.GET, file_prefix)
    request.META[TABLE_DOWNLOAD] = partial(_download, page, file_prefix=file_prefix)
    # A table's link keeps the visitor's choices. The template adds the table's name.
    query = request.GET.copy()
    query.pop("download", None)
    download_url = f"?{query.urlencode()}&download=" if query else "?download="
    shown = paginate(page, query)
    variables = variables | {"page": shown, "download_url": download_url, "file_prefix": file_prefix}
    return render_results(request, template, person, variables, 200 if page.is_valid else 400)


def _download(page: Page, query: QueryDict, file_prefix: str) -> HttpResponse:
    name, _, extension = query.get("download", "").rpartition(".")
    if extension == "csv":
        response = csv_response(sheet_named(page, name), file_prefix, query)
    elif extension == "tex":
        response = latex_response([sheet_named(page, name)], file_prefix)
    else:
        raise Http404("Tables download as csv or tex.")
    response["Cache-Control"] = NEVER_STORE
    return response

"""Responses that download result tables, as CSV or LaTeX, and an edition's bundle."""

import csv
import io
from collections.abc import Sequence

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from scoring.spreadsheets import guard_cell
from submissions.policy.results import can_download_bundle
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.latex import as_latex
from submissions.presenters.results.sections import Page
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.bundle import build_bundle


def file_prefix(board: Board) -> str:
    """Return how the names of the board's downloads begin, such as "n2c2-2022-a-edition-1-"."""
    edition = f"edition-{board.number}" if board.number else "provisional"
    return f"{board.task.challenge.slug}-{board.task.name}-{edition}-"


def sheet_named(page: Page, name: str) -> Sheet:
    """Return the page's table with this name, or raise Http404 with the names that it has."""
    page.require_valid()
    sheets = {sheet.name: sheet for sheet in [*page.sheets, *page.extra_sheets]}
    if name not in sheets:
        raise Http404(f"There is no such table here. There are: {', '.join(sheets) or 'none'}.")
    return sheets[name]


def csv_response(sheet: Sheet, file_stem: str) -> HttpResponse:
    """Send a table with unrounded numbers. What a team has typed stays text, and never runs as a formula."""
    header, rows = sheet.records()
    text = io.StringIO()
    writer = csv.writer(text)
    for row in [header, *rows]:
        writer.writerow([guard_cell(value) for value in row])
    return _attachment(text.getvalue(), "text/csv; charset=utf-8", f"{file_stem}.csv")


def latex_response(sheets: Sequence[Sheet], file_stem: str) -> HttpResponse:
    return _attachment(as_latex(sheets), "application/x-tex; charset=utf-8", f"{file_stem}.tex")


def bundle_response(context: ResultsContext) -> HttpResponse:
    """Send the edition's bundle. Raises Refusal if the person may not have it yet."""
    board = context.board
    if board.edition is None:
        raise Http404("No run was scored, so there is no bundle.")
    can_download_bundle(context.person, board.edition, context.now).require()
    return _attachment(build_bundle(board), "application/zip", f"{file_prefix(board)}bundle.zip")


def _attachment(content: str | bytes, media_type: str, file_name: str) -> HttpResponse:
    disposition = str(content_disposition_header(as_attachment=True, filename=file_name))
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})

"""Responses that download result tables, as CSV or LaTeX, and an edition's bundle."""

import csv
import io
from collections.abc import Sequence

from django.http import Http404, HttpResponse, QueryDict
from django.utils.http import content_disposition_header

from scoring.spreadsheets import guard_cell
from submissions.models import Run
from submissions.policy.results import can_download_bundle
from submissions.presenters.results import scopes
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.latex import as_latex
from submissions.presenters.results.sections import Page
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.stored_bundles import bundle_of

CAPTION_KEY = "about"


def file_prefix(board: Board) -> str:
    """Return how the names of the board's downloads begin, such as "n2c2-2022-a-edition-1-"."""
    edition = f"edition-{board.number}" if board.number else "provisional"
    return f"{board.task.challenge.slug}-{board.task.name}-{edition}-"


def run_file_prefix(run: Run) -> str:
    """Return how the names of a run's own downloads begin."""
    return f"{run.task.challenge.slug}-{run.task.name}-run-{run.pk}-"


def sheet_named(page: Page, name: str) -> Sheet:
    """Return the page's table with this name, or raise Http404 with the names that it has."""
    page.require_valid()
    sheets = {sheet.name: sheet for sheet in [*page.sheets, *page.extra_sheets]}
    if name not in sheets:
        raise Http404(f"There is no such table here. There are: {', '.join(sheets) or 'none'}.")
    return sheets[name]


def as_csv(sheet: Sheet, *, for_excel: bool = False) -> bytes:
    """Return a table with unrounded numbers. What a team has typed stays text, and never runs as a formula.

    The caption is in a last column, in the first row, so that the header stays first and no column moves. Excel reads
    UTF-8 only after a byte order mark, which other programs would take for a part of the first column's name.
    """
    header, rows = sheet.records()
    caption_key = CAPTION_KEY
    while caption_key in header:  # A class or a question may have that name.
        caption_key += "_"
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([guard_cell(key) for key in [*header, caption_key]])
    caption = sheet.caption
    for row in rows:
        writer.writerow([guard_cell(value) for value in [*row, caption]])
        caption = ""
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def csv_response(sheet: Sheet, file_prefix: str, query: QueryDict) -> HttpResponse:
    """Send a table as CSV, in the form for Excel if the query string has `excel=1`."""
    asked = query.get("excel", "").lower()
    content = as_csv(sheet, for_excel=asked not in ("", "0", "false"))
    return attachment(content, "text/csv; charset=utf-8", f"{file_prefix}{sheet.file_stem}.csv")


def latex_response(sheets: Sequence[Sheet], file_prefix: str, name: str = "results") -> HttpResponse:
    """Send tables as one LaTeX file. A file with several has this `name`, and what any of them holds."""
    if len(sheets) == 1:
        stem = sheets[0].file_stem
    else:
        facts = dict.fromkeys(fact for sheet in sheets for fact in sheet.scope)
        stem = scopes.file_stem(name, list(facts))
    return attachment(as_latex(sheets, file_prefix), "application/x-tex; charset=utf-8", f"{file_prefix}{stem}.tex")


def bundle_response(context: ResultsContext) -> HttpResponse:
    """Send the edition's bundle. Raises Refusal if the person may not have it yet."""
    board = context.board
    if board.edition is None:
        raise Http404("No run was scored, so there is no bundle.")
    can_download_bundle(context.person, board.edition, context.now).require()
    return attachment(bundle_of(board), "application/zip", f"{file_prefix(board)}bundle.zip")


def attachment(content: str | bytes, media_type: str, file_name: str) -> HttpResponse:
    disposition = str(content_disposition_header(as_attachment=True, filename=file_name))
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})

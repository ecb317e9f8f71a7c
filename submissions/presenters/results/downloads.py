"""Downloads of tables and of the bundle."""

from django.http import Http404, HttpRequest, HttpResponse

from challenge.policy.users import Person
from challenge.presenters.requests import now_of
from challenge.refusals import Invalid
from submissions.policy.results import can_download_bundle
from submissions.presenters.results.exports import attachment
from submissions.presenters.results.sheets import Page, Sheet
from submissions.services.results.board import Board
from submissions.services.results.bundle import bundle


def file_name(board: Board, name: str) -> str:
    edition = f"edition-{board.number}" if board.number else "provisional"
    return f"{board.task.challenge.slug}-{board.task.name}-{edition}-{name}"


def require_valid(page: Page) -> None:
    if page.form is not None and page.form.errors:
        raise Invalid(*(f"{name}: {error}" for name, errors in page.form.errors.items() for error in errors))


def sheet_named(page: Page, name: str) -> Sheet:
    require_valid(page)
    sheets = {sheet.name: sheet for sheet in [*page.sheets, *page.extra]}
    if name not in sheets:
        raise Http404(f"There is no such table here. There are: {', '.join(sheets) or 'none'}.")
    return sheets[name]


def bundle_response(person: Person, board: Board, request: HttpRequest) -> HttpResponse:
    if board.edition is None:
        raise Http404("No run was scored, so there is no bundle.")
    can_download_bundle(person, board.edition, now_of(request)).require()
    return attachment(bundle(board), "application/zip", file_name(board, "bundle.zip"))

"""One annotated passage of a run's note, as a download."""

from dataclasses import replace
from datetime import datetime

from django.http import Http404, HttpResponse, QueryDict

from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid
from submissions.models import Run
from submissions.policy.error_viewer import can_see_errors
from submissions.presenters.results import scopes
from submissions.presenters.results.downloads import attachment, run_file_prefix
from submissions.presenters.results.error_filter import ErrorFilterForm
from submissions.presenters.results.note_markup import MarkFilter, mark_up
from submissions.presenters.results.passage_figure import passage_svg
from submissions.presenters.results.sections import Page
from submissions.services.results.error_viewer import aligned_note
from submissions.services.results.note_index import note_index

SIDES = ("both", "gold")
LONGEST_PASSAGE = 20_000


def passage_response(
    person: Person, run: Run, number: int, query: QueryDict, now: datetime, ip_address: str | None
) -> HttpResponse:
    """Send as SVG the passage that holds the offset `at`, or else the note's first. Raises Refusal or Http404."""
    can_see_errors(person, run, now).require()
    index = note_index(run.evaluation) if run.evaluation else None
    if index is None:
        raise Conflict("no_items", "This run has no matched items to draw.")
    noun = run.task.document_noun.singular
    if not 1 <= number <= len(index):
        raise Http404(f"The task has no such {noun}.")
    form = ErrorFilterForm(index, query)
    Page([], form).require_valid()
    offset = _asked_offset(query)
    side = query.get("side") or "both"
    if side not in SIDES:
        raise Invalid(f"“side” must be one of: {', '.join(SIDES)}.")

    alignment = aligned_note(person, run, index.name_of(number), now, ip_address)
    marked = mark_up(alignment, MarkFilter(**form.chosen), index.words_by_label)
    passages = [passage for passage in marked.passages if passage.sides]
    if offset is not None:
        passages = [passage for passage in passages if passage.start <= offset <= passage.start + len(passage.text)]
    if not passages:
        raise Http404(f"The {noun} has no such annotated passage.")
    passage = passages[0]
    if len(passage.text) > LONGEST_PASSAGE or marked.left_out:
        raise Conflict("too_long", "This passage is too much for one figure. A filter by label may narrow it.")

    if side == "gold":
        passage = replace(passage, sides=passage.sides[:1])
        shown = scopes.Scope("gold", "The gold annotations.")
    else:
        # The figure may be printed, so it has the team's public name, and not the note's name.
        shown = scopes.of_own_run(run)
    caption = scopes.caption(f"{run.task}.", [shown, *form.scope])
    stem = scopes.file_stem(f"{number}-passage-{passage.start}", [shown, *form.scope])
    file_name = f"{run_file_prefix(run)}document-{stem}.svg"
    return attachment(passage_svg(passage, caption), "image/svg+xml; charset=utf-8", file_name)


def _asked_offset(query: QueryDict) -> int | None:
    if not query.get("at"):
        return None
    try:
        return int(query.get("at", ""))
    except ValueError:
        raise Invalid("“at” must be the offset of a character in the passage.") from None

"""New versions of a dataset, from another file or another declaration. Either may start a gold correction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import IO

from django.http import Http404, HttpResponse

import scoring
from challenge.admin import datasets
from challenge.admin.dataset_jobs import hand_to_worker
from challenge.admin.declarations import DeclarationForm
from challenge.admin.fields import reason_field
from challenge.admin.forms import PlainForm
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Dataset, User
from challenge.policy.setup_fields import edit_needs_reason
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import required_reason
from challenge.services.audit import record_preview
from challenge.services.datasets import describe_version
from challenge.services.declarations import declared_parts
from challenge.services.large_datasets import is_long_reading
from submissions.services.rescoring import overlap_warnings, require_replaceable, upload_version

NOTE_HELP = (
    "What is different. Teams that can download the changed kinds of file see it at once, and those who hold them "
    "are mailed it, so quote no notes and no answers."
)


class VersionForm(DeclarationForm, PlainForm):
    """The new file is read by the declaration in use, unless that is changed here too."""

    file = datasets.dataset_field()
    reason = reason_field(NOTE_HELP)

    def prepare(self) -> None:
        self.fields["reason"].label = "Change note"
        self.add_declaration_fields(declared_parts(self.row.version))

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        return [("", ["file"]), *self.declaration_sections()]


class PartsForm(DeclarationForm, PlainForm):
    """The parts of the version in use, as they were declared or recognized, to confirm or change."""

    reason = reason_field(f"Only if you change something. {NOTE_HELP}", required=False)

    def prepare(self) -> None:
        self.fields["reason"].label = "Change note"
        if not edit_needs_reason(self.challenge):
            del self.fields["reason"]
        if not can_edit_setup(self.challenge):
            raise Http404("This dataset was erased when the challenge was archived.")
        self.version = self.row.version
        description = describe_version(self.version)
        self.samples = description.samples
        self.problems = description.problems[:10]
        self.proposal = replace(description.proposal, formats=())
        # Those that are named come first and as they are spelled, so that a change keeps them and their order.
        columns = self.proposal.columns if self.samples else []
        for sample in self.samples:
            columns += sample.columns
        self.add_declaration_fields(self.proposal, list(dict.fromkeys(columns)))

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        return self.declaration_sections()

    def on_shown(self, actor: User, now: datetime) -> None:
        if self.samples:
            record_preview(actor, self.version, now)

    def is_confirmed(self) -> bool:
        """Whether the valid form says what it showed. Ticked columns may come back in another order."""
        return _unordered(self.declaration()) == _unordered(self.proposal)


def _unordered(declaration: scoring.Declaration) -> dict[str, object]:
    keys = {}
    for key, value in declaration.to_json().items():
        keys[key] = sorted(value) if isinstance(value, list | tuple) else value
    return keys


def warn_of_overlap(request: OperationRequest) -> None:
    """Show the set-up's warnings again, since a new version may share notes with another dataset."""
    request.warn(overlap_warnings(request.actor, request.challenge, request.now))


def _is_editable(dataset: Dataset) -> object:
    return can_edit_setup(dataset.challenge)


class DatasetAdmin(datasets.DatasetAdmin):
    @operation(
        "Confirm the parts",
        "This is what counts as input and as answer. Anything else stays on the server. A change makes a new version.",
        form=PartsForm,
        when=_is_editable,
    )
    def parts(self, request: OperationRequest, dataset: Dataset) -> HttpResponse:
        form = request.form
        assert isinstance(form, PartsForm)
        dataset_list = admin_url("dataset-list", request.challenge)
        if form.is_confirmed():
            return request.done(f"The parts of “{dataset}” stay as shown.", dataset_list)
        note = request.reason if "reason" in form.fields else "Its parts were declared."
        file = dataset.version.file
        with file.open() as content:
            return _replace_version(request, dataset, file.name, content, note)

    @operation(
        "Upload a new version",
        "Upload the whole dataset again, with your changes. If runs were scored on it, this starts a gold correction, "
        "and nothing changes until you have inspected and applied it. Otherwise it replaces the old version at once.",
        form=VersionForm,
        when=_is_editable,
    )
    def version(self, request: OperationRequest, dataset: Dataset) -> HttpResponse:
        can_edit_setup(request.challenge).require()
        upload = request["file"]
        return _replace_version(request, dataset, upload.name, upload.file, request.reason)


def _replace_version(
    request: OperationRequest, dataset: Dataset, file_name: str, content: IO[bytes], note: str
) -> HttpResponse:
    """Add a version with the form's declaration, and go on to its parts or to the correction that it starts."""
    form = request.form
    assert isinstance(form, DeclarationForm)
    if is_long_reading(max(content.seek(0, 2), dataset.version.file.size)):
        require_replaceable(dataset)
        arguments = {"dataset": dataset.pk, "declaration": form.declaration().to_json(), "note": required_reason(note)}
        action = "submissions.services.rescoring.upload_in_worker"
        return hand_to_worker(
            request, request.challenge, f"New version of “{dataset}”", action, arguments, (file_name, content)
        )
    with form.showing_samples_if_refused():
        rescore = upload_version(request.actor, dataset, file_name, content, request.now, note, form.declaration())
    if rescore:
        return request.done("The runs are being rescored.", admin_url("rescore", request.challenge, rescore.pk))
    warn_of_overlap(request)
    parts_page = admin_url("dataset-parts", request.challenge, dataset.pk)
    return request.done(f"The new version of “{dataset}” is in use.", parts_page)

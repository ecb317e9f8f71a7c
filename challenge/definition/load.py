"""Makes the database match a definition, under the same rules as the admin."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from django.db import transaction

from challenge.definition.data_files import as_attachment, as_one_file
from challenge.definition.deadlines import check_deadlines
from challenge.definition.pages import load_pages
from challenge.definition.rankings import load_rankings
from challenge.definition.reading import read_definition, read_text
from challenge.definition.references import Follows, parse_when, reference_faults
from challenge.definition.schema import SETTINGS, DeclarationKeys, Definition
from challenge.definition.tasks import load_tasks, read_new_golds
from challenge.long_reads import reading_unlocked
from challenge.models import Agreement, Challenge, Dataset, Milestone, Release, Role, User
from challenge.policy.answers import ANSWERS
from challenge.refusals import Conflict, Invalid, Refusal
from challenge.services.agreements import set_text
from challenge.services.attachments import attach
from challenge.services.datasets import use_version
from challenge.services.declarations import declaration_from
from challenge.services.effects import Snapshot, take_effect
from challenge.services.new_versions import PreparedVersion, add_version, prepared_version
from challenge.services.setup_items import delete_unused_files, remove_item
from challenge.services.timeline import Edit, editing
from challenge.times import instant_of


def load_file(path: Path, now: datetime, actor: User | None = None) -> tuple[Challenge, Edit]:
    """Load a definition file, or the `challenge.toml` in a folder."""
    if path.is_dir():
        path = path / "challenge.toml"
    return load(read_definition(path), path.parent, now, actor)


def load(
    definition: Definition, folder: Path, now: datetime, actor: User | None = None, *, is_new: bool = False
) -> tuple[Challenge, Edit]:
    """Create or update the challenge, all or nothing. Set-up items that the definition no longer names are removed.

    The definition's paths are relative to `folder`. An actor who creates a challenge becomes its organizer. With
    `is_new`, a challenge that has the slug already is never updated.
    """
    faults = list(reference_faults(definition))
    if faults:
        raise Invalid(*faults)
    stored = None if is_new else Challenge.objects.filter(slug=definition.slug).first()
    challenge = stored or Challenge(slug=definition.slug)
    _refuse_erased(challenge)

    @reading_unlocked
    def save(versions: Mapping[str, PreparedVersion]) -> tuple[Challenge, Edit]:
        read_new_golds(definition, versions)
        return _save(definition, challenge.storage_folder, versions, folder, now, actor)

    with ExitStack() as stack:
        return save(_prepare_versions(definition, challenge, folder, stack))


def _refuse_erased(challenge: Challenge) -> None:
    if challenge.purged_at:
        raise Invalid(f"Challenge “{challenge.slug}” was archived and its files erased. Choose another slug.")


def _prepare_versions(
    definition: Definition, challenge: Challenge, folder: Path, stack: ExitStack
) -> dict[str, PreparedVersion]:
    """Read and store each dataset's file, by the dataset's name. `stack` removes those that end up unused."""
    versions = {}
    for name, table in definition.datasets.items():
        stored = challenge.datasets.filter(name=name).first() if challenge.pk else None
        dataset = stored or Dataset(challenge=challenge, name=name)
        keys = table.model_dump(include=set(DeclarationKeys.model_fields))
        declaration = declaration_from(keys, f"datasets.{name}")
        with as_one_file(folder / table.path, name) as (file_name, content):
            versions[name] = stack.enter_context(prepared_version(dataset, file_name, content, declaration))
    return versions


@transaction.atomic
def _save(
    definition: Definition,
    storage_folder: str,
    versions: Mapping[str, PreparedVersion],
    folder: Path,
    now: datetime,
    actor: User | None,
) -> tuple[Challenge, Edit]:
    """Write the set-up of the challenge whose files are in `storage_folder`, as one edit."""
    challenge, created = Challenge.objects.get_or_create(
        slug=definition.slug, defaults={"storage_folder": storage_folder}
    )
    if challenge.storage_folder != storage_folder:
        raise Conflict("slug_taken", f"There is already a challenge “{challenge.slug}”. Choose another slug.")
    if created and actor is not None:
        challenge.roles.create(user=actor, kind=Role.Kind.ORGANIZER)
    action = "challenge created" if created else "definition loaded"
    with editing(actor, challenge, now, action) as edit:
        _refuse_erased(challenge)
        before = None if created else Snapshot(challenge)
        _load_settings(definition, challenge)
        deadline_warnings = check_deadlines(definition, challenge)
        milestones = _load_milestones(definition, challenge, now)
        _link_milestones(definition, challenge, milestones)
        challenge.save()
        agreements = _load_agreements(definition, challenge, milestones, folder, now)
        datasets = _load_datasets(definition, challenge, agreements, versions, now)
        for release in _load_releases(definition, challenge, agreements, datasets, milestones, now):
            _load_attachments(release, definition.releases[release.name].attachments, folder)
        load_tasks(definition, challenge, datasets, milestones)
        load_rankings(definition, challenge)
        for name, question in definition.questions.items():
            challenge.questions.update_or_create(name=name, defaults=question.model_dump())
        for name, question in definition.registration_questions.items():
            challenge.registration_questions.update_or_create(name=name, defaults=question.model_dump())
        load_pages(definition, challenge, folder)
        if not created:
            _remove_unnamed(definition, challenge)
            delete_unused_files(challenge)
    edit.warnings += deadline_warnings
    if before:
        edit.warnings += take_effect(before, now).warnings()
    return challenge, edit


def _load_settings(definition: Definition, challenge: Challenge) -> None:
    """Copy the definition's title and settings to the challenge, without saving it."""
    # A file without a status leaves it as it is. Otherwise a challenge that was made public in the admin would
    # vanish, in mid-window, because its file is older.
    status = challenge.status
    if "status" in definition.model_fields_set:
        status = definition.status
    becomes_draft = status == Challenge.Status.DRAFT and challenge.status != Challenge.Status.DRAFT
    if becomes_draft and challenge.teams.exists():
        raise Invalid(f'status: a draft would be hidden from its teams. Write status = "{challenge.status}".')
    for key, value in definition.model_dump(include=SETTINGS).items():
        setattr(challenge, key, value)
    challenge.title = definition.title or definition.slug
    challenge.status = status


def _load_milestones(definition: Definition, challenge: Challenge, now: datetime) -> dict[str, Milestone]:
    """Create or update the milestones, and return them by name. `editing` then dates those that follow another."""
    # All must exist first, since a milestone may follow one that comes later in the file.
    stored = {milestone.name: milestone for milestone in challenge.milestones.all()}
    milestones = {}
    for name in definition.milestones:
        milestones[name] = stored.get(name) or challenge.milestones.create(name=name, at=now)

    for name, table in definition.milestones.items():
        milestone = milestones[name]
        when = parse_when(table.at, milestones)
        if isinstance(when, Follows):
            milestone.base = milestones[when.base]
            milestone.offset = when.offset[:40]  # The length of the column.
        else:
            try:
                milestone.at = instant_of(when, challenge.zone)
            except Invalid as error:
                raise Invalid(f"milestones.{name}: {error.detail}") from None
            milestone.base = None
            milestone.offset = ""
        milestone.title = table.title
        milestone.save()
    return milestones


def _link_milestones(definition: Definition, challenge: Challenge, milestones: Mapping[str, Milestone]) -> None:
    """Set the milestones of registration, the cut-off for resources and the papers, without saving the challenge."""
    challenge.registration_opens = milestones.get(definition.registration_opens or "")
    challenge.registration_closes = milestones.get(definition.registration_closes or "")
    if definition.tracks:
        challenge.resources_due = milestones[definition.tracks.resources_due]
    else:
        challenge.resources_due = None
    challenge.papers_due = milestones[definition.papers.due] if definition.papers else None
    challenge.papers_required = definition.papers is not None and definition.papers.required


def _load_agreements(
    definition: Definition, challenge: Challenge, milestones: Mapping[str, Milestone], folder: Path, now: datetime
) -> dict[str, Agreement]:
    agreements = {}
    for name, table in definition.agreements.items():
        fields = table.model_dump(include={"title", "evidence"})
        # A file that is silent does not undo an end that has come: that would hand the data out again by accident.
        has_ended = challenge.agreements.filter(name=name, destroy_by__at__lte=now).exists()
        if table.destroy_by or not has_ended:
            fields["destroy_by"] = milestones.get(table.destroy_by or "")
        agreement, _ = challenge.agreements.update_or_create(name=name, defaults=fields)
        text = table.text or read_text(folder / table.text_file)
        set_text(agreement, text, now, sign_again=table.sign_again)
        agreements[name] = agreement
    return agreements


def _load_datasets(
    definition: Definition,
    challenge: Challenge,
    agreements: Mapping[str, Agreement],
    versions: Mapping[str, PreparedVersion],
    now: datetime,
) -> dict[str, Dataset]:
    datasets = {}
    for name, table in definition.datasets.items():
        fields = table.model_dump(include={"title", "source", "part"})
        dataset, _ = challenge.datasets.update_or_create(name=name, defaults=fields)
        dataset.agreements.set(agreements[agreement_name] for agreement_name in table.agreements)
        use_version(add_version(dataset, versions[name], now, table.note), now)
        datasets[name] = dataset
    return datasets


def _load_releases(
    definition: Definition,
    challenge: Challenge,
    agreements: Mapping[str, Agreement],
    datasets: Mapping[str, Dataset],
    milestones: Mapping[str, Milestone],
    now: datetime,
) -> list[Release]:
    releases = []
    for name, table in definition.releases.items():
        fields = table.model_dump(include={"title", "description"})
        fields["at"] = milestones[table.at]
        fields["until"] = milestones.get(table.until or "")
        fields["files"] = [_kind(written) for written in table.files]
        release, _ = challenge.releases.update_or_create(name=name, defaults=fields)
        release.datasets.set(datasets[dataset_name] for dataset_name in table.datasets)
        release.agreements.set(agreements[agreement_name] for agreement_name in table.agreements)
        # A file that is silent about a retraction does not undo it: that would hand the data out again by accident.
        if table.retracted:
            release.retracted_at = release.retracted_at or now
            release.retraction_reason = table.retracted
            release.save()
        releases.append(release)
    return releases


def _kind(written: str) -> str:
    """Return a kind of file in its usual form: "*.TXT" and ".txt" mean "txt". A column's name keeps its case."""
    kind, colon, part = written.lstrip("*.").partition(":")
    kind = kind.lower()
    if kind != ANSWERS:
        part = part.lower()
    return kind + colon + part


def _load_attachments(release: Release, paths: Sequence[str], folder: Path) -> None:
    """Make these files and folders the release's attachments, each under the last part of its path."""
    place = f"releases.{release.name}.attachments"
    attached = []
    for relative_path in paths:
        path = Path(os.path.abspath(folder / relative_path))
        with as_attachment(path, place) as content:
            attachment = attach(release, path.name, content, is_folder=path.is_dir())
        if attachment.pk in attached:
            raise Invalid(f"{place}: two of them are called “{attachment.name}”. Rename one.")
        attached.append(attachment.pk)
    release.attachments.exclude(pk__in=attached).delete()


def _remove_unnamed(definition: Definition, challenge: Challenge) -> None:
    """Delete the set-up items that the definition no longer names, each kind before the kinds that it refers to."""
    # Milestones that are to go must not hold one another back.
    challenge.milestones.exclude(name__in=definition.milestones).update(base=None)
    for section in (
        "registration_questions",
        "questions",
        "rankings",
        "tasks",
        "releases",
        "datasets",
        "agreements",
        "milestones",
    ):
        names = getattr(definition, section)
        unnamed = getattr(challenge, section).exclude(name__in=names)
        for item in unnamed:
            try:
                remove_item(item)
            except Refusal as refusal:
                raise Invalid(
                    f"The file no longer has {section}.{item.name}, which cannot be removed or renamed. "
                    f"{refusal.detail} `sharedtask dump` writes the present set-up."
                ) from None

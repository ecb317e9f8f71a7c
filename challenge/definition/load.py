"""Makes the database match a definition, under the same rules as the admin."""

import os
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError
from django.db import transaction

from challenge.definition.schema import Definition, read_definition, read_text, suggestion
from challenge.models import Agreement, Challenge, Dataset, Milestone, Role, User
from challenge.models.challenges import validate_timezone
from challenge.refusals import Invalid, Refusal
from challenge.services.agreements import set_text
from challenge.services.datasets import add_version, use_version
from challenge.services.setup_items import remove_item
from challenge.services.timeline import Edit, editing
from challenge.times import instant_of
from challenge.zips import add_to_zip

SETTINGS = {
    "description", "rules", "timezone", "status", "approve_teams", "max_team_size", "whole_team_signs",
    "require_description", "reminder_hours",
}  # fmt: skip
_FOLLOWS = re.compile(r"([\w-]+?)\s*([+-]\s*\d+\s*[A-Za-z][\s\w+-]*)")


def load_file(path: Path, now: datetime, actor: User | None = None) -> tuple[Challenge, Edit]:
    path = path / "challenge.toml" if path.is_dir() else path
    return load(read_definition(path), path.parent, now, actor)


@transaction.atomic
def load(definition: Definition, folder: Path, now: datetime, actor: User | None = None) -> tuple[Challenge, Edit]:
    """Create or update the challenge, all or nothing. Parts that the definition no longer names are removed."""
    if faults := list(_reference_faults(definition)):
        raise Invalid(*faults)
    challenge, created = Challenge.objects.get_or_create(slug=definition.slug)
    if created and actor is not None:
        challenge.roles.create(user=actor, kind=Role.Kind.ORGANIZER)
    with editing(actor, challenge, now, "challenge created" if created else "definition loaded") as edit:
        if challenge.purged_at:
            raise Invalid(f"Challenge “{challenge.slug}” was archived and its files erased. Choose another slug.")
        _load_settings(definition, challenge)
        milestones = _load_milestones(definition, challenge, now)
        challenge.registration_opens = milestones.get(definition.registration_opens or "")
        challenge.registration_closes = milestones.get(definition.registration_closes or "")
        challenge.resources_due = milestones[definition.tracks.resources_due] if definition.tracks else None
        challenge.save()
        agreements = _load_agreements(definition, challenge, folder, now)
        datasets = _load_datasets(definition, challenge, agreements, folder, now)
        _load_releases(definition, challenge, datasets, milestones, now)
        _load_tasks(definition, challenge, datasets, milestones)
        for name, question in definition.questions.items():
            challenge.questions.update_or_create(name=name, defaults=question.model_dump())
        _remove_unnamed(definition, challenge)
    return challenge, edit


def _load_settings(definition: Definition, challenge: Challenge) -> None:
    # A challenge that was made public in the admin must not vanish, in mid-window, because its file is older.
    status = definition.status if "status" in definition.model_fields_set else challenge.status
    if status == Challenge.Status.DRAFT and challenge.status != status and challenge.teams.exists():
        raise Invalid(f'status: a draft would be hidden from its teams. Write status = "{challenge.status}".')
    for key, value in definition.model_dump(include=SETTINGS).items():
        setattr(challenge, key, value)
    challenge.title, challenge.status = definition.title or definition.slug, status


def _reference_faults(definition: Definition) -> Iterator[str]:
    def unknown(place: str, names: Iterable[str | None], kind: str) -> Iterator[str]:
        known = list(getattr(definition, f"{kind}s"))
        for name in names:
            if name is not None and name not in known:
                yield f"{place}: there is no {kind} “{name}”. {suggestion(name, known)}"

    try:
        validate_timezone(definition.timezone)
    except ValidationError as error:
        yield f"timezone: {error.messages[0]}"
    yield from unknown("registration", [definition.registration_opens, definition.registration_closes], "milestone")
    yield from unknown("tracks", [definition.tracks.resources_due] if definition.tracks else [], "milestone")
    for name, milestone in definition.milestones.items():
        if isinstance(when := _parse_when(milestone.at, definition.milestones), tuple):
            yield from unknown(f"milestones.{name}", [when[0]], "milestone")
    for name, agreement in definition.agreements.items():
        if bool(agreement.text) == bool(agreement.text_file):
            yield f"agreements.{name}: give either text or text_file."
    for name, dataset in definition.datasets.items():
        yield from unknown(f"datasets.{name}", dataset.agreements, "agreement")
    for name, release in definition.releases.items():
        yield from unknown(f"releases.{name}", release.datasets, "dataset")
        yield from unknown(f"releases.{name}", [release.at], "milestone")
    for name, task in definition.tasks.items():
        yield from unknown(f"tasks.{name}", task.datasets, "dataset")
        yield from unknown(f"tasks.{name}", [task.opens, task.due, task.results], "milestone")


def _parse_when(when: datetime | str, names: Mapping[str, object]) -> datetime | tuple[str, str]:
    """A time, or the milestone that is followed and the offset from it."""
    if isinstance(when, datetime):
        return when
    when = when.strip()
    if when in names:
        return when, ""
    try:
        return datetime.fromisoformat(when)
    except ValueError:
        pass
    # Names may hold hyphens and digits, so a known name wins over the pattern.
    for name in sorted(names, key=len, reverse=True):
        if re.match(rf"{re.escape(name)}(\s*\+|\s+-|-\d+\s*[smhd]$)", when):
            return name, re.sub(r"([+-])\s+", r"\1", when.removeprefix(name).strip())
    follows = _FOLLOWS.fullmatch(when)
    return (follows[1], follows[2]) if follows else (when, "")


def _load_milestones(definition: Definition, challenge: Challenge, now: datetime) -> dict[str, Milestone]:
    milestones = {
        name: challenge.milestones.get_or_create(name=name, defaults={"at": now})[0] for name in definition.milestones
    }
    for name, table in definition.milestones.items():
        milestone, when = milestones[name], _parse_when(table.at, milestones)
        if isinstance(when, tuple):
            milestone.base, milestone.offset = milestones[when[0]], when[1][:40]
        else:
            try:
                milestone.at, milestone.base, milestone.offset = instant_of(when, challenge.zone), None, ""
            except Invalid as error:
                raise Invalid(f"milestones.{name}: {error.detail}") from None
        milestone.title = table.title
        milestone.save()
    return milestones


def _load_agreements(definition: Definition, challenge: Challenge, folder: Path, now: datetime) -> dict[str, Agreement]:
    agreements = {}
    for name, table in definition.agreements.items():
        fields = table.model_dump(include={"title", "evidence"})
        agreements[name], _ = challenge.agreements.update_or_create(name=name, defaults=fields)
        text = table.text or read_text(folder / table.text_file)
        set_text(agreements[name], text, now, sign_again=table.sign_again)
    return agreements


def _load_datasets(
    definition: Definition, challenge: Challenge, agreements: Mapping[str, Agreement], folder: Path, now: datetime
) -> dict[str, Dataset]:
    datasets = {}
    for name, table in definition.datasets.items():
        fields = table.model_dump(include={"title", "source", "part"})
        datasets[name], _ = challenge.datasets.update_or_create(name=name, defaults=fields)
        datasets[name].agreements.set(agreements[each] for each in table.agreements)
        with _as_one_file(folder / table.path, name) as (file_name, content):
            use_version(add_version(datasets[name], file_name, content, now, table.note), now)
    return datasets


@contextmanager
def _as_one_file(path: Path, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    """A folder is zipped the same way every time, so loading it again makes no new version."""
    if not path.exists():
        raise Invalid(f"datasets.{name}: {path} does not exist. Paths are relative to the definition file.")
    if path.is_file():
        with path.open("rb") as content:
            yield path.name, content
        return
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for file in sorted(path.rglob("*")):
                inside = os.fsencode(file.relative_to(path).as_posix()).decode(errors="replace")
                if "\ufffd" in inside:
                    raise Invalid(f"datasets.{name}: the name “{inside}” is not UTF-8. Rename the file.")
                if file.is_file():
                    add_to_zip(archive, inside, file.read_bytes())
                elif file.is_symlink():
                    raise Invalid(f"datasets.{name}: “{inside}” links to a folder or to nothing. Copy its files here.")
        yield f"{name}.zip", packed


def _load_releases(
    definition: Definition,
    challenge: Challenge,
    datasets: Mapping[str, Dataset],
    milestones: Mapping[str, Milestone],
    now: datetime,
) -> None:
    for name, table in definition.releases.items():
        fields = table.model_dump(include={"title", "description"})
        fields |= {"at": milestones[table.at], "files": [kind.lower().lstrip("*.") for kind in table.files]}
        release, _ = challenge.releases.update_or_create(name=name, defaults=fields)
        release.datasets.set(datasets[each] for each in table.datasets)
        # A file that is silent about a retraction does not undo it: that would hand the data out again by accident.
        if table.retracted:
            release.retracted_at, release.retraction_reason = release.retracted_at or now, table.retracted
            release.save()


def _load_tasks(
    definition: Definition, challenge: Challenge, datasets: Mapping[str, Dataset], milestones: Mapping[str, Milestone]
) -> None:
    for name, table in definition.tasks.items():
        fields = table.model_dump(exclude={"datasets"})
        fields |= {key: milestones.get(fields[key]) for key in ("opens", "due", "results")}
        task, _ = challenge.tasks.update_or_create(name=name, defaults=fields)
        task.datasets.set(datasets[each] for each in table.datasets)


def _remove_unnamed(definition: Definition, challenge: Challenge) -> None:
    challenge.milestones.exclude(name__in=definition.milestones).update(base=None)
    for parts in ("questions", "tasks", "releases", "datasets", "agreements", "milestones"):
        for part in getattr(challenge, parts).exclude(name__in=getattr(definition, parts)):
            try:
                remove_item(part)
            except Refusal as refusal:
                raise Invalid(
                    f"The file no longer has {parts}.{part.name}, which cannot be removed or renamed. "
                    f"{refusal.detail} `sharedtask dump` writes the present set-up."
                ) from None

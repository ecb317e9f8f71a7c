"""Putting a version of a dataset to use, and opening versions for the scoring engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings

import scoring
from challenge.models import DatasetVersion, Download, Task
from challenge.refusals import Invalid
from challenge.services.declarations import stored_declaration
from challenge.services.large_datasets import is_large
from challenge.services.mail import new_occasion, queue_mail
from challenge.services.recipients import still_entitled
from scoring.inputs.datasets.description import outline_dataset

LISTED_PROBLEMS = 20


def refuse_errors(subject: str, problems: Iterable[scoring.Problem]) -> None:
    """Raise `Invalid` if any of the problems is an error. Its message lists the first few, each after `subject`."""
    errors = [problem for problem in problems if problem.severity == "error"]
    if not errors:
        return
    causes = [f"{subject}: {problem}" for problem in errors[:LISTED_PROBLEMS]]
    if len(errors) > LISTED_PROBLEMS:
        causes.append(f"{subject}: {len(errors) - LISTED_PROBLEMS} more errors.")
    raise Invalid(*causes, problems=errors)


def ignored_by_options(problems: Iterable[scoring.Problem]) -> list[scoring.Problem]:
    """Return those of a gold's warnings that say what it holds, and the task's options leave unscored."""
    return [problem for problem in problems if problem.kind.startswith("unscored-")]


class UnreadableDataset(Invalid):
    """An upload that has errors. `samples` has the first rows of its tables, to declare its parts by."""

    samples: Sequence[scoring.TableSample] = ()


def use_version(version: DatasetVersion, now: datetime) -> None:
    """Make this the version that is released and scored on, and mail those whose download it outdates.

    Call inside `editing`.
    """
    dataset = version.dataset
    if dataset.current_id == version.pk:
        return
    dataset.current = version
    dataset.save(update_fields=["current"])
    # Not those who hold only files that stayed the same: a note on corrected gold could give an answer away.
    downloads = Download.objects.filter(package__versions__dataset=dataset).values_list("user__email", "package__kinds")
    changed = set(version.changed_kinds)
    holders = [email for email, kinds in downloads if changed.intersection(kinds)]
    if not holders:
        return
    key = new_occasion(f"dataset:{version.pk}")
    queue_mail(dataset.challenge, key, still_entitled(holders, dataset), "dataset_replaced", now, version=version)


def gold_versions(task: Task) -> list[DatasetVersion]:
    """Return the dataset versions that the task is now scored on."""
    return [dataset.version for dataset in task.datasets.all()]


@contextmanager
def opened(versions: Iterable[DatasetVersion]) -> Iterator[dict[str, scoring.Source]]:
    """Open the versions' files with their declarations for the length of the block, by dataset name."""
    with ExitStack() as stack:
        sources: dict[str, scoring.Source] = {}
        for version in versions:
            name = version.dataset.name
            content = stack.enter_context(version.file.open())
            file = scoring.NamedFile(version.file.name, content)
            sources[name] = scoring.Declared(file, stored_declaration(version))
        yield sources


def gold_source(version: DatasetVersion, path: Path | str) -> dict[str, Any]:
    """Describe a version whose file is at `path` as plain JSON, for a scorer process to open."""
    return {"name": version.file.name, "path": str(path), "declaration": stored_declaration(version).to_json()}


def describe_version(version: DatasetVersion) -> scoring.DatasetDescription:
    """Read a stored version again, for its parts and the first rows of its tables. A large one is only outlined."""
    describe = outline_dataset if is_large([version]) else scoring.describe_dataset
    with opened([version]) as sources:
        return describe(sources[version.dataset.name], settings.LIMITS)


def load_gold(task: Task, versions: Iterable[DatasetVersion] | None = None) -> scoring.Gold:
    """Read the task's gold from these dataset versions, or from those in use. Raise `Invalid` if it has errors."""
    try:
        with opened(versions or gold_versions(task)) as sources:
            return scoring.load_gold(task.format, sources, task.scoring_options, settings.LIMITS)
    except scoring.InputError as error:
        refuse_errors(f"The gold of task “{task.name}”", error.problems)
        raise

"""One run, as the person who asks for it may see it."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from challenge.models import Challenge, Task
from challenge.policy.users import Person
from submissions.models import Run
from submissions.policy.runs import can_see_run
from submissions.policy.tracks import track_of


def visible_run(person: Person, task_name: str, pk: int) -> Run:
    """Return the run that a URL names, or raise `Http404`. Another team's run is not found, rather than forbidden."""
    task = get_object_or_404(person.challenge.tasks.with_related(), name=task_name)
    return visible_run_of(person, task, pk)


def visible_run_of(person: Person, task: Task, pk: int) -> Run:
    """Do as `visible_run` does, for a task that has been read already."""
    run = get_object_or_404(Run.objects.with_related(), task=task, pk=pk)
    run.task = task
    if not can_see_run(person, run):
        raise Http404
    return run


def track_label(run: Run, challenge: Challenge) -> str:
    """Return the run's track in words, such as "Public resources"."""
    return Run.Track(track_of(run, challenge)).label


def was_rescored_since_publication(run: Run) -> bool:
    """Whether the latest published edition shows an evaluation of the run other than its current one."""
    edition = run.task.editions.without_content().exclude(number=None).last()
    if edition is None:
        return False
    published = edition.evaluations.filter(run=run).first()
    return published is not None and published != run.evaluation

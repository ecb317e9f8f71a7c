"""Turning a draft into an edition, and showing teams their own scores before that."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Role, Task, User
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer, lock_challenge
from challenge.services.mail import participant_emails, queue_mail, staff_emails
from submissions.models import Edition
from submissions.policy import results as policy
from submissions.policy.ranking import Inputs


def fresh(task: Task) -> Task:
    return Task.objects.with_parts().select_related("challenge").get(pk=task.pk)


def publish_if_due(task: Task, now: datetime) -> None:
    """Record that the ready draft went out at the milestone. Whoever looks first does this: a viewer or the worker."""
    if _due_draft(task, now) is None:
        return
    with transaction.atomic():
        lock_challenge(task.challenge)
        _lock_draft(task)
        if draft := _due_draft(task := fresh(task), now):
            instants = [policy.results_time(task), draft.built_at]
            _release(None, draft, min(now, max(filter(None, instants))), now)


def _lock_draft(task: Task) -> None:
    """No build may land between the look at the draft and its publication."""
    list(task.editions.select_for_update().filter(number=None).values_list("pk"))


def _due_draft(task: Task, now: datetime) -> Edition | None:
    if not policy.results_are_due(task, now) or task.editions.exclude(number=None).exists():
        return None
    return policy.ready_draft(Inputs.of(task, now))


def publish_all_due(challenge: Challenge, now: datetime) -> None:
    """Run before the timeline is edited, so that moving a milestone cannot take back what is out."""
    for task in challenge.tasks.with_parts().exclude(first_run_at=None):
        publish_if_due(task, now)


@transaction.atomic
def publish(actor: User | None, task: Task, now: datetime, note: str = "", build: str | None = None) -> Edition:
    """Publish the draft by hand. With `build`, only if it is still the one that the organizer looked at."""
    lock_as_organizer(actor, task.challenge)
    _lock_draft(task)
    policy.can_publish(task := fresh(task), now).require()
    draft = task.editions.without_details().get(number=None)
    if build is not None and build != draft.build:
        raise Conflict("draft_changed", "The draft has changed since you opened this page. Look at it again first.")
    if not note.strip() and task.editions.exclude(number=None).exists():
        raise Invalid("Say what was corrected. The note is shown with the new edition.", code="note_required")
    draft.note = note.strip()
    _release(actor, draft, now, now)
    announce(draft, now)
    return draft


def _release(actor: User | None, draft: Edition, instant: datetime, now: datetime) -> None:
    task = draft.task
    earlier = list(task.editions.without_content().exclude(number=None))
    draft.number, draft.published_at, draft.checked = len(earlier) + 1, instant, ""
    draft.save(update_fields=["number", "published_at", "note", "checked"])
    # The same scores under a real name in an older edition would give a new pseudonym away.
    pseudonyms = {str(entry["team_id"]): entry["team"] for entry in draft.board["entries"] if entry["pseudonymous"]}
    for edition in earlier:
        edition.pseudonyms |= pseudonyms
        edition.save(update_fields=["pseudonyms"])
    if not task.is_live:
        Task.objects.filter(pk=task.pk, scores_shown_at=None).update(scores_shown_at=instant)
    record(task.challenge, actor, "results published", draft, now, draft.note)


def announce(edition: Edition, now: datetime) -> None:
    if Edition.objects.filter(pk=edition.pk, announced=False).update(announced=True):
        challenge = edition.task.challenge
        everyone = [*participant_emails(challenge), *staff_emails(challenge, Role.Kind.ORGANIZER)]
        queue_mail(challenge, f"results:{edition.pk}", everyone, "results", now, edition=edition, task=edition.task)


def tell_organizers(task: Task, occasion: str, template: str, now: datetime) -> None:
    organizers = staff_emails(task.challenge, Role.Kind.ORGANIZER)
    queue_mail(task.challenge, f"results:{task.pk}:{occasion}", organizers, template, now, task=task)


@transaction.atomic
def show_scores(actor: User | None, task: Task, now: datetime) -> None:
    """Let each team see its own scores, and no ranks. From then on the task cannot be reopened."""
    challenge = lock_as_organizer(actor, task.challenge)
    policy.can_show_scores(task := fresh(task), now).require()
    if task.first_run_at is None:
        raise Conflict("no_runs", "No run was submitted, so there are no scores to show.")
    Task.objects.filter(pk=task.pk).update(scores_shown_at=now)
    record(challenge, actor, "scores shown to teams", task, now)
    queue_mail(challenge, f"scores:{task.pk}", participant_emails(challenge), "results_own_scores", now, task=task)

"""Turning a draft into an edition, and showing teams their own scores before that."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Role, Task, User
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer, lock_challenge
from challenge.services.mail import participant_emails, queue_mail, staff_emails
from submissions.models import Edition, StoredBundle
from submissions.policy import results as policy
from submissions.policy.editions import EditionInputs
from submissions.policy.older_editions import entries_to_unlist, pseudonyms_to_add, teams_with_pseudonyms


def reload_task(task: Task) -> Task:
    """Read the task again with its timeline, which may have changed before a lock was taken."""
    return Task.objects.with_related().select_related("challenge").get(pk=task.pk)


def publish_if_due(task: Task, now: datetime) -> None:
    """Record that the ready draft went out at the milestone. Whoever looks first does this: a viewer or the worker."""
    if _due_draft(task, now) is None:
        return
    with transaction.atomic():
        lock_challenge(task.challenge)
        _lock_draft(task)
        task = reload_task(task)
        draft = _due_draft(task, now)
        if draft is None:
            return
        # It went out as soon as it was both due and built.
        due_and_built_at = max(filter(None, [policy.results_time(task), draft.built_at]))
        _make_edition(None, draft, min(now, due_and_built_at), now)


def _lock_draft(task: Task) -> None:
    """Lock the draft's row, so that no build lands between the look at the draft and its publication."""
    list(task.editions.drafts().select_for_update().values_list("pk"))


def _due_draft(task: Task, now: datetime) -> Edition | None:
    """Return the draft if it is ready, and due to go out by itself as the first edition."""
    if not policy.results_are_due(task, now) or task.editions.published().exists():
        return None
    return policy.ready_draft(EditionInputs.of(task, now))


def publish_all_due(challenge: Challenge, now: datetime) -> None:
    """Record every edition of the challenge that is due.

    This runs before the timeline is edited, so that moving a milestone cannot take back what is out.
    """
    for task in challenge.tasks.exclude(first_run_at=None).select_related("due", "results"):
        publish_if_due(task, now)


@transaction.atomic
def publish(actor: User | None, task: Task, now: datetime, note: str = "", build: str | None = None) -> Edition:
    """Publish the draft by hand. With `build`, only if it is still the one that the organizer looked at."""
    lock_as_organizer(actor, task.challenge)
    _lock_draft(task)
    task = reload_task(task)
    policy.can_publish(task, now).require()
    draft = task.editions.without_details().get(number=None)
    if build is not None and build != draft.build:
        raise Conflict("draft_changed", "The draft has changed since you opened this page. Look at it again first.")
    if not note.strip() and task.editions.published().exists():
        raise Invalid("Say what was corrected. The note is shown with the new edition.", code="note_required")
    draft.note = note.strip()
    _make_edition(actor, draft, now, now)
    announce(draft, now)
    return draft


def _make_edition(actor: User | None, draft: Edition, published_at: datetime, now: datetime) -> None:
    """Give the draft the next number, which makes it a published edition."""
    task = draft.task
    earlier = list(task.editions.without_details().published())
    draft.number = len(earlier) + 1
    draft.published_at = published_at
    draft.checked = ""
    draft.save(update_fields=["number", "published_at", "note", "checked"])
    _hide_in_older_editions(draft, earlier)
    if not task.is_live:
        Task.objects.filter(pk=task.pk, scores_shown_at=None).update(scores_shown_at=published_at)
    record(task.challenge, actor, "results published", draft, now, draft.note)


def _hide_in_older_editions(newest: Edition, older_editions: list[Edition]) -> None:
    """Put teams' pseudonyms into the older editions, and take out of them the teams that are not to be listed."""
    teams = teams_with_pseudonyms(newest.task)
    for older in older_editions:
        pseudonyms = pseudonyms_to_add(older, teams)
        unlisted = entries_to_unlist(older, newest)
        if not pseudonyms and not unlisted:
            continue
        for team, pseudonym in pseudonyms.items():
            older.pseudonyms[str(team.pk)] = pseudonym
        older.unlisted += [entry["key"] for entry in unlisted]
        older.save(update_fields=["pseudonyms", "unlisted"])
        StoredBundle.objects.filter(edition=older).delete()


def announce(edition: Edition, now: datetime) -> None:
    """Mail participants and organizers that the edition is out, unless they have been told."""
    if Edition.objects.filter(pk=edition.pk, announced=False).update(announced=True):
        challenge = edition.task.challenge
        everyone = [*participant_emails(challenge), *staff_emails(challenge, Role.Kind.ORGANIZER)]
        queue_mail(challenge, f"results:{edition.pk}", everyone, "results", now, edition=edition, task=edition.task)


def tell_organizers(task: Task, occasion: str, template: str, now: datetime) -> None:
    """Mail the organizers about the task's results, once for each `occasion`."""
    organizers = staff_emails(task.challenge, Role.Kind.ORGANIZER)
    queue_mail(task.challenge, f"results:{task.pk}:{occasion}", organizers, template, now, task=task)


@transaction.atomic
def show_scores(actor: User | None, task: Task, now: datetime) -> None:
    """Let each team see its own scores, and no ranks. From then on the task cannot be reopened."""
    challenge = lock_as_organizer(actor, task.challenge)
    task = reload_task(task)
    policy.can_show_scores(task, now).require()
    if task.first_run_at is None:
        raise Conflict("no_runs", "No run was submitted, so there are no scores to show.")
    Task.objects.filter(pk=task.pk).update(scores_shown_at=now)
    record(challenge, actor, "scores shown to teams", task, now)
    queue_mail(challenge, f"scores:{task.pk}", participant_emails(challenge), "results_own_scores", now, task=task)

"""Hands a task's runs to judges, one by one under a lease, and takes what came of them."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, QuerySet

from challenge.models import Role, Task, User
from challenge.policy.releases import PURGED
from challenge.policy.tasks import last_deadline
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import new_occasion, queue_mail, staff_emails, team_emails
from scoring.wording import clip, listing
from submissions.models import Judging, OutsideResult, Run
from submissions.policy import outside as policy
from submissions.services.interventions import give_back_slot
from submissions.services.outside_results import OutsideScore, record_result

LEASE = timedelta(seconds=60)
#: All that a team learns, since the cause may quote the gold.
NOT_SCORED = "The organizers' scorer could not score this run. Its slot is free again."

State = Judging.State


def measures_to_judge(task: Task, asked_for: Sequence[str]) -> list[str]:
    """Return the names of the measures that a judge must give: those that it asks for, or all that are judged."""
    for name in asked_for:
        if name not in task.outside:
            known = listing(task.outside) or "none"
            raise Invalid(f"Task “{task.name}” has no outside measure “{clip(name)}”. It has: {known}.")
    names = list(dict.fromkeys(asked_for)) or policy.judged_measures(task)
    if not names:
        cure = "Add one under Outside measures in the task's form."
        raise Conflict("nothing_to_judge", f"Task “{task.name}” has no outside measure for a judge to give. {cure}")
    return names


@transaction.atomic
def claim_run(
    actor: User, task: Task, now: datetime, *, host: str, scorer_version: str, asked_for: Sequence[str] = ()
) -> tuple[Judging | None, int]:
    """Return a claim on a run that lacks the judge's measures, if one is free, and how many runs lack them."""
    task = _lock_task(actor, task)
    names = measures_to_judge(task, asked_for)
    task.judges.update_or_create(host=host, defaults={"scorer_version": scorer_version, "seen_at": now})
    held = Judging.objects.filter(run__task=task, state=State.HELD)
    held.filter(held_until__lte=now).update(state=State.VOID)

    versions = dict.fromkeys(names, scorer_version)
    waiting = policy.runs_to_judge(task, versions)
    free = waiting.exclude(evaluation=None).exclude(pk__in=held.values("run"))
    # A run that keeps killing its judge must not hold up the others.
    run = free.annotate(tries=Count("judgings")).order_by("tries", "pk").first()
    if run is None:
        return None, waiting.count()
    given = set(policy.results_of(task, versions).filter(run=run).values_list("measure", flat=True))
    claim = run.judgings.create(
        user=actor,
        host=host,
        measures=[name for name in names if name not in given],
        gold_key=policy.present_gold_key(task),
        scorer_version=scorer_version,
        claimed_at=now,
        held_until=now + LEASE,
    )
    return claim, waiting.count()


def _lock_task(actor: User, task: Task) -> Task:
    """Lock the task's challenge for an organizer, and return the task as it now is."""
    challenge = lock_as_organizer(actor, task.challenge)
    if challenge.purged_at:
        PURGED.require()
    return challenge.tasks.with_related().get(pk=task.pk)


@transaction.atomic
def renew(actor: User, claim: Judging, now: datetime) -> None:
    """Extend the claim's lease."""
    claim = _lock_claim(actor, claim)
    _require_held(claim)
    claim.held_until = now + LEASE
    claim.save(update_fields=["held_until"])
    claim.run.task.judges.filter(host=claim.host).update(seen_at=now)


@transaction.atomic
def give_up(actor: User, claim: Judging) -> None:
    """Let the next judge have the run at once."""
    _lock_task(actor, claim.run.task)
    Judging.objects.filter(pk=claim.pk, state=State.HELD).update(state=State.VOID)


@transaction.atomic
def finish(actor: User, claim: Judging, scores: Mapping[str, OutsideScore], output: str, now: datetime) -> None:
    """Record the judge's scores. Sending them again changes nothing."""
    claim = _lock_claim(actor, claim)
    if claim.state == State.DONE:
        return
    _require_held(claim)
    wanted = {name: scores.get(name, OutsideScore()) for name in claim.measures}
    source = OutsideResult.Source.JUDGE
    record_result(actor, claim.run, wanted, now, source=source, scorer_version=claim.scorer_version)
    claim.state = State.DONE
    claim.output = output
    claim.save()
    record(claim.run.task.challenge, actor, "run judged", claim.run, now, _scorer_of(claim))


@transaction.atomic
def fail(actor: User, claim: Judging, cause: str, output: str, now: datetime) -> None:
    """Record that the script could not score the run, and tell the organizers and the team, but not the team why."""
    claim = _lock_claim(actor, claim)
    if claim.state in (State.FAILED, State.TAKEN_OUT):
        return
    _require_held(claim)
    run = claim.run
    task = run.task
    challenge = task.challenge
    record(challenge, actor, "judging failed", run, now, _scorer_of(claim))
    is_in_use = _is_version_in_use(claim)
    claim.state = State.FAILED
    if is_in_use and _costs_the_run_its_place(claim, now):
        claim.state = State.TAKEN_OUT
        give_back_slot(actor, run, now, NOT_SCORED)
    elif is_in_use and run.team is not None:
        queue_mail(challenge, new_occasion(f"judging:{claim.pk}"), team_emails(run.team), "not_judged", now, run=run)
    claim.cause = cause
    claim.output = output
    claim.save()
    # One mail an hour is enough for a script that fails on every run.
    key = f"judging-failed:{task.pk}:{now:%Y%m%d%H}"
    queue_mail(challenge, key, staff_emails(challenge, Role.Kind.ORGANIZER), "judging_failed", now, run=run)


def _scorer_of(claim: Judging) -> str:
    return f"{', '.join(claim.measures)} on {claim.host}, scorer version {claim.scorer_version or 'not named'}"


def _is_version_in_use(claim: Judging) -> bool:
    """Whether the judge's results count, as those of a scorer that is only being tried do not."""
    in_use = claim.run.task.scorer_versions
    return all(in_use.get(name, claim.scorer_version) == claim.scorer_version for name in claim.measures)


def _costs_the_run_its_place(claim: Judging, now: datetime) -> bool:
    """Whether a failure frees the run's slot.

    After the deadline that would help nobody, so a run keeps its rank unless the measure is needed for it. Once
    results are published, only an organizer takes a run out of them.
    """
    task = claim.run.task
    if claim.run.status != Run.Status.COUNTED or task.editions.published().exists():
        return False
    return now < last_deadline(task) or not set(claim.measures).isdisjoint(task.outside_ranking)


def _lock_claim(actor: User, claim: Judging) -> Judging:
    task = _lock_task(actor, claim.run.task)
    claim = Judging.objects.select_related("run").get(pk=claim.pk)
    claim.run.task = task
    return claim


def _require_held(claim: Judging) -> None:
    """Refuse a claim that has passed to another judge, or whose gold or measures have changed meanwhile."""
    task = claim.run.task
    if claim.state != State.HELD:
        raise Conflict("claim_lost", f"The claim on run {claim.run_id} has ended, so another judge may have it.")
    if claim.gold_key != policy.present_gold_key(task) or not set(claim.measures).issubset(task.outside):
        raise Conflict("claim_lost", f"The gold or the measures changed while run {claim.run_id} was judged.")


@transaction.atomic
def judge_again(actor: User, run: Run, now: datetime) -> None:
    """Offer judges a run again on which one has failed."""
    lock_as_organizer(actor, run.task.challenge)
    if not failed_judgings(run).update(state=State.VOID):
        raise Conflict("not_failed", f"No failure keeps judges from {run}. If it lost its slot, reinstate it.")
    record(run.task.challenge, actor, "judging retried", run, now)


def failed_judgings(run: Run) -> QuerySet[Judging]:
    return policy.failures(run.task).filter(run=run)

"""Whose signatures are enough for which release and task, for a whole challenge at once."""

from collections import defaultdict

from django.db.models import F
from django.template.defaultfilters import pluralize

from challenge.models import Agreement, Challenge, Membership, Release, Signature, Task, Team
from challenge.policy.agreements import needed_agreements

Access = dict[Release | Task, set[Membership]]


def signed_access(challenge: Challenge) -> Access:
    """Return, for each release and task, the members whom no missing signature keeps from it.

    Teams that await approval and signatures that await review count, since those people have done their part.
    """
    statuses = [Team.Status.APPROVED, Team.Status.PENDING]
    members = list(challenge.memberships.filter(left_at=None, team__status__in=statuses).select_related("user"))
    if not members:
        return {}
    needs: dict[Release | Task, list[Agreement]] = {}
    releases = challenge.releases.filter(retracted_at=None)
    for release in releases.prefetch_related("datasets__agreements", "agreements"):
        needs[release] = needed_agreements([*release.datasets.all(), release])
    for task in challenge.tasks.prefetch_related("datasets__agreements"):
        needs[task] = needed_agreements(task.datasets.all())

    signed = _signed_agreements(challenge)
    access = {}
    for item, agreements in needs.items():
        needed_ids = {agreement.pk for agreement in agreements}
        allowed = {member for member in members if needed_ids <= signed[member.user_id]}
        if challenge.whole_team_signs:
            incomplete_teams = {member.team_id for member in members if member not in allowed}
            allowed = {member for member in allowed if member.team_id not in incomplete_teams}
        access[item] = allowed
    return access


def _signed_agreements(challenge: Challenge) -> defaultdict[int, set[int]]:
    """Return the ids of the agreements that each person has signed in a valid version, by the person's id."""
    signatures = Signature.objects.filter(
        version__agreement__challenge=challenge,
        version__number__gte=F("version__agreement__oldest_valid_version"),
        status__in=[Signature.Status.ACCEPTED, Signature.Status.PENDING],
    )
    signed = defaultdict(set)
    for user_id, agreement_id in signatures.values_list("user", "version__agreement"):
        signed[user_id].add(agreement_id)
    return signed


def lost_access(before: Access, after: Access) -> Access:
    """Return who had a release or a task `before` and has it no longer. Swap the two to learn who gains it."""
    lost = {}
    for item, members in after.items():
        locked_out = before.get(item, set()) - members
        if locked_out:
            lost[item] = locked_out
    return lost


def headcount(access: Access) -> str:
    """Count those concerned, in words such as "3 people in 2 teams"."""
    members: set[Membership] = set().union(*access.values())
    people = len(members)
    teams = len({member.team_id for member in members})
    return f"{people} {pluralize(people, 'person,people')} in {teams} team{pluralize(teams)}"

"""The lists of a challenge's teams and members that organizers export. Each export goes into the audit log."""

from datetime import datetime

from django.db.models import Prefetch

from challenge.models import Challenge, Membership, Team, User
from challenge.policy.agreements import signature_state
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import record
from challenge.services.csv_reports import csv_text

TEAM_COLUMNS = ["team", "affiliation", "pseudonym", "status", "registered_utc", "members", "lead_name", "lead_account"]
MEMBER_COLUMNS = ["team", "team_status", "account", "name", "affiliation", "role", "joined_utc", "left_utc"]


def answer_text(answer: str | list[str]) -> str:
    """Write a stored answer on one line."""
    if isinstance(answer, list):
        return "; ".join(answer)
    return answer


def export_teams(actor: User, challenge: Challenge, now: datetime) -> str:
    """Return a CSV with a row for each team, and a column `answer:NAME` for each registration question.

    Answers to a question that is no longer asked keep their column.
    """
    can_organize(Person.of(actor, challenge)).require()
    present_members = Membership.objects.filter(left_at=None).select_related("user")
    teams = challenge.teams.prefetch_related(Prefetch("memberships", present_members))
    rows = [_team_row(team) for team in teams]

    columns = TEAM_COLUMNS + [f"answer:{question.name}" for question in challenge.registration_questions.all()]
    for row in rows:
        columns += [column for column in row if column not in columns]
    record(challenge, actor, "teams exported", challenge.slug, now)
    return csv_text(columns, rows)


def _team_row(team: Team) -> dict[str, object]:
    """Return the row of a team whose `memberships` are loaded with its present members only."""
    members = team.memberships.all()
    row: dict[str, object] = {
        "team": team.name,
        "affiliation": team.affiliation,
        "pseudonym": team.pseudonym,
        "status": team.status,
        "registered_utc": team.created_at,
        "members": len(members),
    }
    for member in members:
        if member.is_lead:
            row["lead_name"] = member.user.name
            row["lead_account"] = member.user.email
    for name, answer in team.answers.items():
        row[f"answer:{name}"] = answer_text(answer)
    return row


def export_members(actor: User, challenge: Challenge, now: datetime) -> str:
    """Return a CSV with a row for each present or former member, and a column `agreement:NAME` for each agreement."""
    can_organize(Person.of(actor, challenge)).require()
    agreements = {f"agreement:{agreement.name}": agreement for agreement in challenge.agreements.all()}
    memberships = challenge.memberships.select_related("team", "user").prefetch_related("user__signatures__version")
    rows = []
    for member in memberships.order_by("team__name", "pk"):
        row = _member_row(member)
        for column, agreement in agreements.items():
            verdict = signature_state(member.user.signatures.all(), agreement, member.user_id)
            row[column] = verdict.code or "held"
        rows.append(row)
    record(challenge, actor, "members exported", challenge.slug, now)
    return csv_text([*MEMBER_COLUMNS, *agreements], rows)


def _member_row(member: Membership) -> dict[str, object]:
    return {
        "team": member.team.name,
        "team_status": member.team.status,
        "account": member.user.email,
        "name": member.user.name,
        "affiliation": member.user.affiliation,
        "role": _role(member),
        "joined_utc": member.joined_at,
        "left_utc": member.left_at,
    }


def _role(member: Membership) -> str:
    if member.left_at:
        return "left"
    return "lead" if member.is_lead else "member"

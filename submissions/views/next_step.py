"""The answer to a participant's one question: what do I do now?"""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from django.urls import reverse

from challenge.models import Challenge, Team
from challenge.policy.agreements import can_sign, holds, holds_all, needed_agreements
from challenge.policy.teams import can_create_team, is_approved, open_invitations, registration_is_open
from challenge.policy.users import Person
from challenge.presenters.offers import Offer
from submissions.views.progress import Progress


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    label: str = ""
    url: str = ""
    is_download: bool = False


def next_step(person: Person, tasks: list[Progress], offers: list[Offer], now: datetime) -> Step:
    official = [each for each in tasks if not each.task.practice]
    over = person.challenge.status == Challenge.Status.ARCHIVED or (official and all(each.is_over for each in official))
    if person.role:
        return _for_staff(person)
    if over:
        return _afterwards(person.challenge, official)
    return (
        _join(person, now)
        or _in_the_window(person, official, offers)
        or _become_eligible(person)
        or _all_submitted(official)
        or _between_windows(tasks, offers)
    )


def _for_staff(person: Person) -> Step:
    what = "organize this challenge" if person.is_organizer else "review this challenge's agreements"
    text = "This page shows what the public sees. Your work is in the admin."
    return Step(f"You {what}", text, "Open the admin", reverse("admin:home", args=[person.challenge.slug]))


def _afterwards(challenge: Challenge, official: list[Progress]) -> Step:
    if any(each.results for each in official):
        url = reverse("challenge-results", args=[challenge.slug])
        return Step("The results are out", "See how the teams ranked, and what was hard.", "See the results", url)
    return Step("All windows have closed", official[0].results.reason if official else "This challenge is archived.")


def _join(person: Person, now: datetime) -> Step | None:
    challenge = person.challenge
    if person.team:
        return None
    if not (registration := registration_is_open(person, now)):
        return Step("Registration is not open", registration.reason)
    if person.user is None:
        url = f"{reverse('account_signup')}?next={quote(challenge.get_absolute_url())}"
        return Step("Take part", "Make an account, create or join a team, and sign for the data.", "Sign up", url)
    for invitation in open_invitations(person):
        text = f"{invitation.invited_by} has invited you."
        return Step(f"Join team “{invitation.team}”", text, "See the invitation", invitation.get_absolute_url())
    if not (verdict := can_create_team(person, now)):
        return Step("You are in no team", verdict.reason)
    text = "Runs belong to teams, even a team of one. To join a team that exists, ask its lead for an invitation."
    return Step("Create your team", text, "Create a team", reverse("team", args=[challenge.slug]))


def _in_the_window(person: Person, official: list[Progress], offers: list[Offer]) -> Step | None:
    """Among open tasks that the team can submit to, the most urgent one that has no run yet."""
    for progress in sorted(official, key=lambda each: each.deadline):
        if progress.is_open and progress.can_submit and not progress.counted:
            datasets = set(progress.task.datasets.all())
            inputs = [offer for offer in offers if offer.verdict and datasets & set(offer.release.datasets.all())]
            assert person.team is not None
            if inputs and not person.team.downloads.filter(package__release=inputs[-1].release).exists():
                return _download(inputs[-1], f"You need it for “{progress.task}”, which is open now.")
            text = "Your team has no counted run yet. You can check a file first without using a slot."
            return Step(f"Submit a run for “{progress.task}”", text, "Upload a run", progress.task.get_absolute_url())
    return None


def _become_eligible(person: Person) -> Step | None:
    assert person.team is not None
    approval = is_approved(person.team)
    if not approval and person.team.status != Team.Status.PENDING:
        return Step("Your team cannot take part", approval.reason)
    datasets = list(person.challenge.datasets.prefetch_related("agreements"))
    agreements = needed_agreements(datasets)
    for agreement in agreements:
        if can_sign(person, agreement):
            held = holds(person, agreement)
            text = "Each person signs for themselves before getting data." if held.code == "unsigned" else held.reason
            return Step(f"Sign “{agreement}”", text, "Read and sign", agreement.get_absolute_url())
    if not approval:
        return Step("Wait for approval", approval.reason)
    if not (held := holds_all(person, datasets)):
        return Step("Wait for your team" if held.code == "team_unsigned" else "Wait for review", held.reason)
    return None


def _all_submitted(official: list[Progress]) -> Step | None:
    for progress in official:
        if progress.is_open:
            more = "You can send more until the deadline; your best run ranks."
            text = more if progress.can_submit else progress.can_submit.reason
            title = f"{'You have a' if progress.counted else 'No'} counted run for “{progress.task}”"
            return Step(title, text, "See your runs", progress.task.get_absolute_url())
    return None


def _between_windows(tasks: list[Progress], offers: list[Offer]) -> Step:
    for offer in offers:
        if offer.verdict and not offer.downloaded:
            return _download(offer, "It was replaced since you fetched it." if offer.replaced else "It is out.")
    for progress in tasks:
        if progress.task.practice and progress.can_submit and not progress.runs:
            text = "Make sure that your output is read correctly before the real window."
            return Step("Rehearse an upload", text, f"Open “{progress.task}”", progress.task.get_absolute_url())
    return Step("You are ready", "There is nothing to do for now. This page changes by itself when there is.")


def _download(offer: Offer, text: str) -> Step:
    return Step(f"Download “{offer.release}”", text, "Download", offer.release.download_url, is_download=True)

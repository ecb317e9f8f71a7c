"""The answer to a participant's one question: what do I do now?

Each helper below looks at one stage of taking part. It returns a step, or None if that stage asks for nothing.
"""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from django.conf import settings
from django.urls import reverse

from challenge.models import Challenge, Dataset, Release, Team
from challenge.policy.agreements import can_sign, holds, holds_all, needed_agreements
from challenge.policy.attestations import can_attest
from challenge.policy.challenges import is_participant
from challenge.policy.new_signers import offers_data
from challenge.policy.releases import is_out
from challenge.policy.teams import can_create_team, is_approved, open_invitations, registration_is_open, team_left_empty
from challenge.policy.users import Person
from challenge.presenters.offers import Offer
from submissions.policy.papers import can_send_paper, counts, own_paper, papers_due_at
from submissions.presenters.progress import Progress
from submissions.presenters.tasks import inputs_for


@dataclass(frozen=True)
class Step:
    """What to do next. `label` and `url` make its button; a step without them can only be waited for."""

    title: str
    text: str
    label: str = ""
    url: str = ""
    is_download: bool = False


def next_step(person: Person, tasks: list[Progress], offers: list[Offer], now: datetime) -> Step:
    """Return the most urgent thing for this person to do."""
    if attesting := _attest(person, now):
        return attesting
    if person.role:
        return _open_the_admin(person)
    official_tasks = [progress for progress in tasks if not progress.task.practice]
    if _is_over(person.challenge, official_tasks):
        return (
            _send_a_paper(person, official_tasks, now)
            or _get_archived_data(person, offers, now)
            or _after_the_challenge(person.challenge, official_tasks)
        )
    return (
        _join_a_team(person, now)
        or _submit_a_first_run(person, official_tasks, offers)
        or _become_eligible(person, now)
        or _review_runs(official_tasks)
        or _between_windows(tasks, offers)
    )


def _is_over(challenge: Challenge, official_tasks: list[Progress]) -> bool:
    if challenge.status == Challenge.Status.ARCHIVED:
        return True
    return bool(official_tasks) and all(progress.is_over for progress in official_tasks)


def _open_the_admin(person: Person) -> Step:
    title = "You organize this challenge" if person.is_organizer else "You review this challenge's agreements"
    text = "This page shows what the public sees. Your work is in the admin."
    return Step(title, text, "Open the admin", reverse("admin:home", args=[person.challenge.slug]))


def _send_a_paper(person: Person, official_tasks: list[Progress], now: datetime) -> Step | None:
    """Ask a team that has a counted run for its paper, until that is due."""
    challenge = person.challenge
    if not can_send_paper(person) or not any(progress.has_counted_run for progress in official_tasks):
        return None
    paper = own_paper(person)
    if now >= papers_due_at(challenge) or (paper and counts(paper)):
        return None
    text = f"It describes your system, and is due {challenge.local(papers_due_at(challenge))}."
    if challenge.papers_required:
        text += " Without one, the results show your team as unofficial."
    return Step("Send your team's paper", text, "Send the paper", reverse("papers", args=[challenge.slug]))


def _attest(person: Person, now: datetime) -> Step | None:
    """Ask someone who downloaded under an agreement that has ended to attest that their copies are destroyed."""
    if person.user is None:
        return None
    for agreement in person.challenge.agreements.filter(destroy_by__at__lte=now):
        if can_attest(person, agreement, now):
            text = f"“{agreement}” has ended. Destroy all that you downloaded under it, and attest that you have."
            return Step("Destroy your copies of the data", text, "Attest", agreement.get_absolute_url())
    return None


def _get_archived_data(person: Person, offers: list[Offer], now: datetime) -> Step | None:
    """Lead a newcomer to the data that an archive offers: through an account, signatures and their review."""
    if not offers_data(person.challenge) or is_participant(person):
        return None
    for offer in offers:
        if offer.verdict.code == "sign_in":
            text = "This challenge is over, but you can make an account and sign for its data."
            return Step("The data is still on offer", text, "Sign up", _sign_up_url(person.challenge))
        if offer.verdict and not offer.downloaded:
            return _download(offer, "This challenge is over, but its data is still on offer.")
        signing = _sign(person, [*offer.release.datasets.all(), offer.release], now)
        if signing and is_out(offer.release, person.challenge, now):
            return signing
    for offer in offers:
        if offer.verdict.code == "signature_pending":
            return Step("Wait for review", offer.verdict.reason)
    return None


def _sign_up_url(challenge: Challenge) -> str:
    return f"{reverse('account_signup')}?next={quote(challenge.get_absolute_url())}"


def _after_the_challenge(challenge: Challenge, official_tasks: list[Progress]) -> Step:
    if not official_tasks:
        return Step("All windows have closed", "This challenge is archived.")
    if any(progress.results_are_public for progress in official_tasks):
        url = reverse("challenge-results", args=[challenge.slug])
        return Step("The results are out", "See how the teams ranked, and what was hard.", "See the results", url)
    return Step("All windows have closed", official_tasks[0].results_are_public.reason)


def _join_a_team(person: Person, now: datetime) -> Step | None:
    """Lead someone without a team to sign up, to accept an invitation, or to create a team."""
    if person.team:
        return None
    challenge = person.challenge
    former_team = team_left_empty(person)
    if former_team and not can_create_team(person, now):
        text = f"You were the last to leave “{former_team}”, and can return to it."
        return Step("You are in no team", text, "Go to the team page", reverse("team", args=[challenge.slug]))
    registration = registration_is_open(person, now)
    if not registration:
        return Step("Registration is not open", registration.reason)
    if person.user is None:
        url = _sign_up_url(challenge)
        return Step("Take part", "Make an account, create or join a team, and sign for the data.", "Sign up", url)
    invitations = list(open_invitations(person))
    if invitations:
        invitation = invitations[0]
        text = f"{invitation.invited_by} has invited you."
        return Step(f"Join team “{invitation.team}”", text, "See the invitation", invitation.get_absolute_url())
    can_create = can_create_team(person, now)
    if not can_create:
        return Step("You are in no team", can_create.reason)
    text = "Runs belong to teams, even a team of one. To join a team that exists, ask its lead for an invitation."
    if settings.MAIL_FOLDER:
        text += " This site sends no mail, so you need the invitation's link from them."
    return Step("Create your team", text, "Create a team", reverse("team", args=[challenge.slug]))


def _submit_a_first_run(person: Person, official_tasks: list[Progress], offers: list[Offer]) -> Step | None:
    """Lead to the open task that is due first and has no counted run: to its input, and then to the upload."""
    assert person.team is not None
    waiting = [each for each in official_tasks if each.is_open and each.can_submit and not each.has_counted_run]
    if not waiting:
        return None
    task = min(waiting, key=lambda progress: progress.deadline).task
    inputs = inputs_for(task, offers)
    if inputs:
        latest = inputs[-1]
        if not person.team.downloads.filter(package__release=latest.release).exists():
            return _download(latest, f"You need it for “{task}”, which is open now.")
    text = "Your team has no counted run yet. You can check a file first without using a slot."
    return Step(f"Submit a run for “{task}”", text, "Upload a run", task.get_absolute_url())


def _become_eligible(person: Person, now: datetime) -> Step | None:
    """Ask for the person's signatures, and then say whose approval or signature is still awaited."""
    assert person.team is not None
    approval = is_approved(person.team)
    if not approval and person.team.status != Team.Status.PENDING:
        return Step("Your team cannot take part", approval.reason)

    protected: list[Dataset | Release] = [*person.challenge.datasets.prefetch_related("agreements"), *person.releases]
    if signing := _sign(person, protected, now):
        return signing
    if not approval:
        return Step("Wait for approval", approval.reason)
    all_held = holds_all(person, protected)
    if all_held:
        return None
    if all_held.code == "team_unsigned":
        return Step("Wait for your team", all_held.reason)
    return Step("Wait for review", all_held.reason)


def _sign(person: Person, protected: list[Dataset | Release], now: datetime) -> Step | None:
    """Ask for the first signature that these datasets and releases need and the person can give."""
    for agreement in needed_agreements(protected):
        if can_sign(person, agreement, now):
            held = holds(person, agreement)
            text = "Each person signs for themselves before getting data." if held.code == "unsigned" else held.reason
            return Step(f"Sign “{agreement}”", text, "Read and sign", agreement.get_absolute_url())
    return None


def _review_runs(official_tasks: list[Progress]) -> Step | None:
    """Say where the team stands on the first open task, once it has a counted run or cannot send one."""
    open_tasks = [progress for progress in official_tasks if progress.is_open]
    if not open_tasks:
        return None
    progress = open_tasks[0]
    if progress.has_counted_run:
        title = f"You have a counted run for “{progress.task}”"
    else:
        title = f"No counted run for “{progress.task}”"
    if progress.can_submit:
        text = f"You can send more until the deadline; your {progress.task.ranked_run} run ranks."
    else:
        text = progress.can_submit.reason
    return Step(title, text, "See your runs", progress.task.get_absolute_url())


def _between_windows(tasks: list[Progress], offers: list[Offer]) -> Step:
    """While no official task is open, suggest new data, then a practice run, and else say that all is done."""
    for offer in offers:
        if offer.verdict and not offer.downloaded:
            text = "It was replaced since you fetched it." if offer.replaced else "It is out."
            return _download(offer, text)
    for progress in tasks:
        if progress.task.practice and progress.can_submit and not progress.runs:
            text = "Make sure that your output is read correctly before the real window."
            return Step("Rehearse an upload", text, f"Open “{progress.task}”", progress.task.get_absolute_url())
    return Step("You are ready", "There is nothing to do for now. This page changes by itself when there is.")


def _download(offer: Offer, text: str) -> Step:
    return Step(f"Download “{offer.release}”", text, "Download", offer.release.download_url, is_download=True)

"""What follows a demo challenge: one agreement ends, and the archive offers the rest of its data."""

from datetime import timedelta

from challenge.definition.schema import AgreementTable, Definition
from challenge.models import Challenge, User
from challenge.services.attestations import attest
from challenge.services.releases import start_download
from challenge.services.status import set_status

DAY = timedelta(days=1)


def add_agreements(definition: Definition) -> None:
    """Lend the generation template's training data until the results, and keep its test data on offer afterwards."""
    definition.agreements["loan"] = AgreementTable(
        title="Loan of the training conversations",
        text="I will destroy my copies when the results are out. *These terms are invented.*",
        destroy_by="results",
    )
    definition.agreements["terms"] = AgreementTable(
        title="Terms for the test conversations", text="I will pass them to nobody. *These terms are invented.*"
    )
    definition.datasets["training"].agreements = ["loan"]
    definition.datasets["test"].agreements = ["terms"]
    definition.archive_offers_data = True


def end_and_archive(challenge: Challenge, organizer: User, downloaders: list[User]) -> None:
    """Have these people download the lent data, and all but the last attest. Then archive the challenge."""
    release = challenge.releases.with_related().get(name="training")
    loan = challenge.agreements.get(name="loan")
    end = challenge.milestones.get(name="results").at
    for user in downloaders:
        start_download(user, release, release.at.at + DAY)
    for user in downloaders[:-1]:
        attest(user, loan, user.name, end + DAY)
    set_status(organizer, challenge, Challenge.Status.ARCHIVED, end + 7 * DAY, "It is over.", was=challenge.status)

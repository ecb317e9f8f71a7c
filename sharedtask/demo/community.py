"""The demo's logo, its picture on a page, and its invented questions to the organizers."""

from datetime import datetime, timedelta
from pathlib import Path

from challenge.definition.schema import Definition
from challenge.models import Challenge, User
from challenge.services.inquiries import answer_in_private, ask, publish_answer

PICTURES = Path(__file__).parent
HOUR = timedelta(hours=1)


def illustrate(definition: Definition) -> None:
    """Give the definition a logo, and a picture on its page of guidelines."""
    definition.logo = str(PICTURES / "logo.png")
    guidelines = definition.pages["guidelines"]
    guidelines.images = [str(PICTURES / "example.png")]
    guidelines.text = f"![An invented sentence with a treatment and a problem](example.png)\n\n{guidelines.text}"


def play_inquiries(challenge: Challenge, organizer: User, participant: User, rival: User, when: datetime) -> None:
    """Have one question answered for all teams, one answered in private, and one left waiting."""
    ruling = ask(rival, challenge, "In our invented example, is “the” part of “the rash”?", when)
    question = "Is an article part of a concept? (An invented question.)"
    publish_answer(organizer, ruling, question, "Yes. A concept is the whole noun phrase.", when + HOUR)
    own = ask(participant, challenge, "May a student join our team later? (An invented question.)", when)
    answer_in_private(organizer, own, "Yes. Invite them on your team's page.", when + HOUR)
    ask(rival, challenge, "May we use a spelling corrector? (An invented question.)", when + 2 * HOUR)

from django.utils import timezone

from challenge.services.tasks import extend
from tests.world import lead_of, work


def sent(mailoutbox, words):
    work()
    work()
    return sorted(mail.to[0] for mail in mailoutbox if words in mail.subject)


def test_a_release_is_mailed_once_when_it_opens_for_the_team(i2b2, mailoutbox):
    prompt, extended = i2b2.team("Heron"), i2b2.team("Ibis")
    until = i2b2.at("concepts-due", hours=3)
    extend(i2b2.organizer, i2b2.task("concepts"), extended, until, timezone.now(), "A power cut")
    i2b2.go("concepts-due", seconds=-1)
    assert sent(mailoutbox, "Gold concepts is out") == []
    i2b2.go("concepts-due")
    assert sent(mailoutbox, "Gold concepts is out") == [lead_of(prompt).email]
    i2b2.go("concepts-due", hours=3)
    assert sent(mailoutbox, "Gold concepts is out") == [lead_of(prompt).email, lead_of(extended).email]


def test_only_teams_without_a_counted_run_are_reminded(i2b2, mailoutbox):
    done, idle = i2b2.team("Heron"), i2b2.team("Ibis")
    i2b2.go("concepts-due", hours=-5)
    i2b2.submit(done, "concepts")
    i2b2.submit(idle, "concepts", content=i2b2.faulty_bytes("concepts"))
    assert sent(mailoutbox, "No run yet") == []
    i2b2.go("concepts-due", hours=-4)
    assert sent(mailoutbox, "No run yet") == [lead_of(idle).email]


def test_a_moved_deadline_is_one_mail_for_all_that_moved(i2b2, mailoutbox):
    team = i2b2.team("Heron")
    i2b2.reload(('"test-data + 24h"', '"test-data + 26h"'))
    assert sent(mailoutbox, "Deadlines have changed") == [lead_of(team).email]
    assert "Relation classification is now due Sun 25 Jul 2027, 11:00 EDT" in mailoutbox[-1].body

"""Behind a backlog, senders ask less often, pages give way, and mail waits for the sweep."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from challenge.services.jobs import RECOVERED_AT_ONCE
from challenge.services.mail import queue_text
from sharedtask.client.submit import pause_before_asking
from sharedtask.server.backlog import Backlog
from sharedtask.server.fair_pool import FairPool
from submissions.services import inbox
from tests.world import work


def test_the_pause_grows_with_the_uploads_that_wait_ahead(settings, tmp_path):
    settings.HOME = tmp_path
    inbox.create_inbox()
    arrivals = [inbox.Arrival(inbox.EPOCH + timedelta(days=20_000, seconds=n), "ab", 1, "rush") for n in range(101)]
    for arrival in arrivals:
        arrival.path(inbox.WAITING).touch()
    assert [Backlog().pause_for(arrivals[place]) for place in (0, 24, 25, 100)] == [1, 1, 2, 5]


@pytest.mark.parametrize(
    ("times_asked", "retry_after", "pause"),
    [(0, "1", 0.5), (0, "", 0.5), (0, "7", 7), (9999, "7", 10), (0, "86400", 60), (1, "Fri, 1 Jan 2027", 1)],
)
def test_submit_waits_as_long_as_the_site_asks_within_reason(times_asked, retry_after, pause):
    assert pause_before_asking(times_asked, retry_after) == pause


def test_a_pool_is_behind_only_while_work_waits_for_a_thread():
    pool = FairPool("test", threads=1)
    may_end = threading.Event()
    pool.add("ash", may_end.wait)
    pool.add("ash", may_end.wait)
    assert pool.caught_up.wait(30)
    pool.add("birch", may_end.wait)
    assert not pool.caught_up.is_set()
    may_end.set()
    assert pool.caught_up.wait(30)


def test_a_mass_mailing_stores_few_messages_and_reaches_everyone_once(site, mailoutbox):
    everyone = {f"person-{number}@example.org" for number in range(RECOVERED_AT_ONCE + 2)}
    queue_text(None, "news", everyone, "Invented news", "Nothing has happened.", timezone.now())
    assert OrmQ.objects.count() == RECOVERED_AT_ONCE
    work()
    assert sorted(mail.to[0] for mail in mailoutbox) == sorted(everyone)

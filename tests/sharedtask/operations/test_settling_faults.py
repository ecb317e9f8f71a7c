"""Nobody is left guessing when an upload waits long, or cannot be settled."""

from datetime import timedelta

import pytest

from submissions.services.inbox import Arrival
from tests.processes import Home, wait_for
from tests.servers import private_postgres
from tests.sharedtask.operations.conftest import QUICK
from tests.sharedtask.operations.seed import Stage, in_seconds, receipt, sha256
from tests.sharedtask.operations.test_arrival import freeze_settler, outcome, start, ticket

pytestmark = [pytest.mark.processes, pytest.mark.one_database]
REFUSE_RUNS = "CREATE TRIGGER fault BEFORE INSERT ON submissions_run BEGIN SELECT RAISE(FAIL, 'A fault'); END"


def refusal_mails(home):
    return home.sql("SELECT body FROM challenge_mail WHERE key LIKE 'upload:%'")


def test_a_refusal_is_mailed_only_after_a_long_wait(stage):
    home = stage.home
    server = start(stage)
    client = server.client(stage.team())
    assert outcome(client, ticket(client, b"prompt junk")["url"]).status_code == 400

    freeze_settler(home, server)
    ticket(client, b"junk that waits")
    [path] = home.path.glob("inbox/waiting/*")
    arrival = Arrival.named(path.name)
    earlier = Arrival(arrival.at - timedelta(minutes=1), arrival.nonce, arrival.team_id, arrival.slug)
    path.rename(path.with_name(earlier.name))
    server.settler().resume()

    [(body,)] = wait_for(lambda: refusal_mails(home), "the mail")
    assert "failed the check" in body
    assert sha256(b"junk that waits") in body


def test_an_upload_that_keeps_failing_is_given_up_and_reported(stage):
    home, content = stage.home, stage.run()
    if "DATABASE_URL" in home.env:
        pytest.skip("The fault is a trigger in SQLite's dialect")
    server = start(stage)
    client = server.client(stage.team())
    unreadable = Arrival(in_seconds(0), "0" * 12, 0, "rush")
    (home.path / "inbox/waiting" / unreadable.name).write_text("No envelope")
    home.sql(REFUSE_RUNS)
    try:
        answer = outcome(client, ticket(client, content)["url"])
    finally:
        home.sql("DROP TRIGGER fault")

    assert (answer.status_code, answer.json()["code"]) == (409, "not_settled")
    assert home.sql("SELECT uploads FROM submissions_turnedaway WHERE cause = 'fault'") == [(1,)]
    wait_for((home.path / "inbox/unreadable" / unreadable.name).exists, "the unreadable file to be set aside")
    assert receipt(client, content)["slot"] == 1


def test_uploads_count_when_postgresql_is_paused_across_the_deadline(tmp_path):
    with private_postgres() as postgres, Home(tmp_path, DATABASE_URL=postgres.url, **QUICK) as home:
        stage = Stage(home, teams=1)
        client = start(stage).client(stage.team())
        in_time, too_late = stage.run(), stage.run()
        deadline = in_seconds(3)
        stage.move("events-due", deadline)
        with postgres.paused():
            first = ticket(client, in_time)
            wait_for(lambda: in_seconds(0) > deadline, "the deadline")
            second = ticket(client, too_late)
            assert client.get(first["url"]).status_code == 202

        counted = outcome(client, first["url"]).json()
        assert (counted["status"], counted["received_at"]) == ("counted", first["received_at"])
        assert outcome(client, second["url"]).json()["code"] == "late"

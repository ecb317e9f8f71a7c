"""The migrations mend what release 0.1 recorded loosely. The SQL here adds rows as that release wrote them."""

import csv
import io
import json

import pytest

from tests.processes import Home
from tests.sharedtask.test_stored_sites import unpack

LATER = "2025-09-01 00:00:00"
LOG = "INSERT INTO challenge_auditentry (challenge_id, actor_id, at, action, subject, reason) VALUES"
REPORT = """
from django.utils import timezone
from challenge.models import Agreement, Task, User
from challenge.services.access_report import access_report
from submissions.services.results.board import Board
import json
agreement, task = Agreement.objects.get(), Task.objects.get(name="concepts")
report = access_report(User.objects.get(pk=1), agreement.challenge, agreement, timezone.now())
listed = [row.team for row in Board(task, task.editions.get(number=1)).listed_rows.values()]
print(json.dumps([report, listed]))
"""


@pytest.mark.processes
@pytest.mark.one_database
def test_the_export_and_older_editions_of_0_1_are_mended(tmp_path):
    unpack("0.1", tmp_path)
    with Home(tmp_path, DATABASE_URL="") as home:
        # The first lead fetches a run, moves to the other team, and is revoked.
        home.sql(f"{LOG} (1, 2, '2025-08-30 00:00:00', 'run downloaded', 'Run 2 (Héron (invented) on concepts)', '')")
        home.sql("UPDATE challenge_membership SET left_at = '2025-08-31 00:00:00' WHERE user_id = 2")
        home.sql(
            "INSERT INTO challenge_membership (challenge_id, team_id, user_id, is_lead, joined_at) "
            "VALUES (1, 2, 2, 0, '2025-08-31 00:00:00')"
        )
        home.sql(f"UPDATE challenge_signature SET status = 'revoked', decided_at = '{LATER}' WHERE user_id = 2")
        signature = "lead-1@example.org: Data use agreement, version 1"
        home.sql(f"{LOG} (1, 1, '{LATER}', 'signature revoked', '{signature}', 'Left')")
        # Edition 2 does not list the second team.
        home.sql(
            "UPDATE submissions_edition SET board = json_set(board, ("
            "SELECT fullkey || '.listed' FROM json_each(board, '$.entries') WHERE value ->> 'team_id' = 2"
            "), json('false')) WHERE number = 2"
        )
        home.run("migrate")
        report, listed = json.loads(home.python(REPORT).splitlines()[-1])

    rows = [row for row in csv.DictReader(io.StringIO(report)) if row["account"] == "lead-1@example.org"]
    assert [(row["event"], row["status"], row["team"]) for row in rows] == [
        ("signed", "pending", "Héron (invented)"),
        ("signature accepted", "accepted", "Héron (invented)"),
        ("release downloaded", "", "Héron (invented)"),
        ("run downloaded", "", "Héron (invented)"),
        ("signature revoked", "revoked", "Ibis (invented)"),
    ]
    assert set(listed) == {"Héron (invented)", "Baseline"}

"""`sharedtask scores`, against a real server."""

from pathlib import Path

from django.utils import timezone

from challenge.services.tokens import create_token
from submissions.models import OutsideResult
from tests.world import work


def test_a_table_is_previewed_and_then_applied(i2b2, team, command, live_server, monkeypatch):
    i2b2.challenge.tasks.filter(name="practice").update(outside_measures=[{"name": "fluency"}], rank_by="fluency")
    run = i2b2.submit(team, "practice")
    work()
    Path("ratings.csv").write_text(f"run;fluency\n{run.pk};4,5\nnobody;1\n")
    arguments = ["scores", "--server", live_server.url, i2b2.slug, "practice", "ratings.csv"]
    assert command(*arguments, "--apply")[0] == 1  # The token is a participant's.

    monkeypatch.setenv("SHAREDTASK_TOKEN", create_token(i2b2.organizer, "test", timezone.now()))
    status, printed = command(*arguments)
    assert status == 0
    assert "warning: ratings.csv:3: No scored run" in printed
    assert f"{team}: none -> 1" in printed
    assert not OutsideResult.objects.exists()
    assert command(*arguments, "--apply")[0] == 0
    assert OutsideResult.objects.get().total == 4.5

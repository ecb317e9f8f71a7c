import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import signed_in_client
from tests.migrated import migrated_home
from tests.processes import ROOT, Home, wait_for

pytestmark = pytest.mark.processes


def install_wheel(folder):
    """Build the wheel and install it apart from the checkout. Its dependencies are this environment's."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")
    return folder / "site"


def signed_in(server, email):
    return signed_in_client(server, email, re.search(rf"{email}\s+password (\S+)", server.log)[1])


def outcome_of(client, acknowledgement):
    """What the ticket's page answers once the upload no longer waits."""
    assert acknowledgement.status_code == 303

    def settled():
        answer = client.get(acknowledgement.headers["Location"])
        return answer.status_code != 202 and answer

    return wait_for(settled, "the upload to be settled")


@pytest.mark.one_database
def test_the_demo_runs_from_a_wheel_and_keeps_its_data(tmp_path):
    installed = install_wheel(tmp_path / "wheel")
    with Home(tmp_path / "elsewhere", PYTHONPATH=installed, DATABASE_URL="") as home:
        imported = home.run("shell", "--no-imports", "-c", "import challenge; print(challenge.__file__)")
        assert str(installed) in imported.stdout
        server = home.serve(command="demo")
        public = server.client()
        for address in re.findall(r'(?:href|src)="(/static/[^"]+)"', public.get("/").text):
            assert public.get(address).status_code == 200, address
        for task in "abc":
            rows = public.get(f"/api/v1/challenges/n2c2-2022/tasks/{task}/leaderboard/").json()["tracks"]["all"]
            assert len({row["f1"] for row in rows if row["rank"]}) == 15
        rows = public.get("/api/v1/challenges/generation/tasks/summaries/leaderboard/").json()["tracks"]["all"]
        assert len({row["scores"]["rouge1"] for row in rows}) == 8
        assert signed_in(server, "organizer@example.org").get("/admin/").status_code == 200

        participant, page = signed_in(server, "participant@example.org"), "/challenges/i2b2-2010/tasks/concepts/"
        for sample, status in [("faulty-run.zip", 400), ("good-run.zip", 302)]:
            content = participant.get(f"{page}samples/{sample}").content
            assert content == Path(re.search(rf"\S+{sample}", server.log)[0]).read_bytes()
            token = {"csrfmiddlewaretoken": participant.cookies["csrftoken"]}
            acknowledgement = participant.post(page, data=token, files={"file": (sample, content)})
            assert outcome_of(participant, acknowledgement).status_code == status
        assert server.stop() == 0

        again = signed_in(home.serve(command="demo"), "participant@example.org")
        assert "1 of 3 runs used" in again.get(page).text


@pytest.mark.one_database
def test_the_demo_leaves_a_real_site_alone(tmp_path):
    with migrated_home(tmp_path) as home:
        home.adduser("chair@example.org")
        refused = home.run("demo", check=False)
        assert refused.returncode == 1
        assert "is not the demo" in refused.stderr

import hashlib
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

import scoring
from challenge.models import Mail
from challenge.presenters.requests import LAST_BYTE
from challenge.services.files import discard_file
from challenge.services.resources import post_resource, set_proprietary
from challenge.services.tasks import extend
from submissions.models import Run
from submissions.services.receipts import Receipt
from submissions.services.run_status import decide_status
from submissions.services.uploads import Upload, save_new_run, store_upload
from tests.organizer import zipped
from tests.world import client_of, lead_of, named, work

pytestmark = pytest.mark.both_databases


@pytest.fixture
def upload(i2b2, team):
    def upload(seed=0, task="concepts", content=None, environ=None, **fields):
        data = {"file": named(content or i2b2.run_bytes(task, seed=seed)), **fields}
        return client_of(lead_of(team)).post(i2b2.url(f"tasks/{task}/"), data, follow=True, **environ or {})

    return upload


def slots():
    return list(Run.objects.filter(status="counted").order_by("slot").values_list("slot", flat=True))


def test_the_receipt_is_a_page_and_a_mail_to_the_whole_team(i2b2, team, upload):
    teammate = i2b2.member(team, "teammate")
    page, sha256 = upload(name="First\r\nBcc: x@example.org"), hashlib.sha256(i2b2.run_bytes("concepts")).hexdigest()
    for fact in ["Your run counts", sha256, "1 of 3", "Thu 22 Jul 2027, 09:00 EDT"]:
        assert fact in page.text
    receipts = Mail.objects.filter(body__contains=sha256)
    assert {mail.to for mail in receipts} == {lead_of(team).email, teammate.email}


def test_three_runs_count_and_the_fourth_is_refused(upload):
    pages = [upload(seed) for seed in range(4)]
    assert slots() == [1, 2, 3]
    assert "has used all its runs" in pages[3].text
    assert "We already have exactly this file" in upload(1).text
    assert Run.objects.count() == 3


def test_a_failed_check_takes_no_slot_and_keeps_what_was_typed(i2b2, upload):
    page = upload(content=i2b2.faulty_bytes("concepts"), name="Tuned <model>", description="A tagger")
    error = Run.objects.get(status="invalid").problems[0]
    assert page.status_code == 400
    for shown in [f"{error['file']}, line {error['line']}", 'value="Tuned &lt;model&gt;"', "A tagger"]:
        assert shown in page.text
    upload()
    assert slots() == [1]


def test_checking_stores_nothing(upload):
    assert "passes the check" in upload(check="1").text
    assert not Run.objects.exists()


def test_a_file_over_the_limit_is_refused_with_the_limit(upload, settings):
    settings.LIMITS = type(settings.LIMITS)(upload_bytes=1024)
    assert "larger than 1.0\xa0KB" in upload().text
    assert not Run.objects.exists()


def test_the_last_byte_decides(i2b2, upload):
    i2b2.go("concepts-due", seconds=40)
    due = i2b2.at("concepts-due")
    assert "Your run counts" in upload(1, environ={LAST_BYTE: due - timedelta(microseconds=1)}).text
    assert "arrived too late" in upload(2, environ={LAST_BYTE: due}).text
    assert "Your run counts" in upload(1).text, "a retry after the deadline gets the first receipt"
    assert list(Run.objects.values_list("status", "slot")) == [("counted", 1), ("late", None)]


def test_nothing_is_taken_before_the_window(upload):
    assert "Submissions open" in upload(task="assertions").text
    assert not Run.objects.exists()


def test_withdrawing_frees_a_blind_slot_until_the_deadline(i2b2, team, upload):
    first, second, _ = (i2b2.submit(team, "concepts", seed=seed) for seed in range(3))
    client_of(lead_of(team)).post(second.get_absolute_url() + "withdraw/")
    assert "2 of 3" in upload(9).text
    i2b2.go("concepts-due")
    assert client_of(lead_of(team)).post(first.get_absolute_url() + "withdraw/").status_code == 403
    assert slots() == [1, 2, 3]


def test_a_live_score_shows_at_once_and_withdrawing_frees_nothing(i2b2, team, upload):
    run = i2b2.submit(team, "practice")
    work()
    run.refresh_from_db()
    client = client_of(lead_of(team))
    assert f"{run.evaluation.f1:.4f}" in client.get(run.get_absolute_url()).text
    client.post(run.get_absolute_url() + "withdraw/")
    assert "2 of 100" in upload(1, task="practice").text


def interrupted(world, team, seed=0):
    """An upload in the last second, whose request died after storing it."""
    world.go("concepts-due", seconds=-1)
    upload = Upload("run.zip", named(world.run_bytes("concepts", seed=seed)))
    run = store_upload(lead_of(team), world.task("concepts"), team, upload, timezone.now())
    save_new_run(run, upload)
    return run


def test_an_interrupted_upload_is_finished_with_its_time_of_arrival(i2b2, team):
    lost, run = interrupted(i2b2, team, seed=1), interrupted(i2b2, team)
    discard_file(lost.file)
    i2b2.go("concepts-due", minutes=5)
    work()
    run.refresh_from_db()
    assert (run.status, run.slot, run.evaluations.count()) == ("counted", 1, 1)


def test_sending_an_interrupted_upload_again_after_the_deadline_gets_its_receipt(i2b2, team, upload):
    run = interrupted(i2b2, team)
    i2b2.go("concepts-due", seconds=5)
    assert "Your run counts" in upload().text
    assert Run.objects.get() == run


def test_a_late_run_counts_once_the_deadline_has_moved_past_it(i2b2, team):
    i2b2.go("concepts-due", minutes=1)
    resent, waiting = (i2b2.submit(team, "concepts", seed=seed) for seed in range(2))
    until = i2b2.at("concepts-due", hours=2)
    extend(i2b2.organizer, i2b2.task("concepts"), team, until, timezone.now(), "A power cut")
    again = i2b2.submit(team, "concepts", seed=0)
    work()
    standing = {run: (run.status, run.evaluation_id is not None) for run in Run.objects.all()}
    assert standing == {resent: ("withdrawn", False), waiting: ("counted", True), again: ("counted", True)}


def test_characters_that_no_database_stores_do_not_lose_an_upload(upload):
    content = zipped({"test-0001.con": b'c="a\x00b" 1:0 1:0||t="pro\x00blem\xed\xa0\x80"\n' + b"fine\n" * 50})
    assert "No slot was used" in upload(content=content.getvalue()).text


def test_the_track_follows_the_resources(i2b2, team, upload):
    lead, cut_off = lead_of(team), i2b2.at("resources-due")
    early = post_resource(lead, i2b2.challenge, "Lexicon", "https://example.org", cut_off - timedelta(seconds=1))
    client_of(lead).post(i2b2.url("resources/"), {"name": "Late model", "reference": "On request"})
    late = i2b2.challenge.resources.get(name="Late model")
    public = upload(1, resources=[early.pk])
    assert "Public resources" in public.text
    assert "Private resources" in upload(2, resources=[early.pk, late.pk]).text
    assert "Private resources" in upload(3, private_resources="Our own notes").text
    set_proprietary(i2b2.organizer, early, True, timezone.now(), "It needs a licence")
    assert "Private resources" in client_of(lead).get(public.redirect_chain[-1][0]).text


def test_a_system_is_described_after_the_deadline(n2c2):
    team = n2c2.team("Heron")
    n2c2.go("ab-open")
    run = n2c2.submit(team, "a")
    n2c2.go("c-due")
    choice = n2c2.challenge.questions.get(name="architecture").choices[0]
    client_of(lead_of(team)).post(run.get_absolute_url(), {"description": "Rules", "question-architecture": [choice]})
    run.refresh_from_db()
    assert (run.description, run.answers) == ("Rules", {"architecture": [choice]})


def test_a_finished_task_scores_unofficial_runs_outside_the_ranking(site):
    world = site.starter("i2b2-2010", ("max_runs = 3", "unofficial_runs = true"))
    team = world.team("Heron")
    world.go("test-data")
    official = world.submit(team, "concepts", skill=0.2)
    world.go("concepts-due")
    assert world.submit(team, "concepts", seed=1).status == "late", "it would show a score before the results"
    work()
    world.go("results")
    unofficial = world.submit(team, "concepts", skill=1)
    work()
    official.refresh_from_db()
    unofficial.refresh_from_db()
    client = client_of(lead_of(team))
    assert (unofficial.status, unofficial.slot) == ("unofficial", None)
    assert f"{unofficial.evaluation.f1:.4f}" in client.get(unofficial.get_absolute_url()).text
    (row,) = client.get(world.api("tasks/concepts/leaderboard/")).json()["tracks"]["public"]
    assert row["f1"] == official.evaluation.f1


def test_an_open_live_task_shows_scores_but_no_figures_by_label(site):
    world = site.starter("i2b2-2010", ("max_runs = 3", 'feedback = "live"'))
    team = world.team("Heron")
    world.go("test-data")
    run = world.submit(team, "concepts")
    work()
    client = client_of(lead_of(team))
    pages = [world.url(f"tasks/concepts/results/{page}/") for page in ("analysis", "corpus")]
    pages += [world.api("tasks/concepts/tables/?view=analysis"), world.api(f"tasks/concepts/runs/{run.pk}/analysis/")]
    pages.append(f"{run.get_absolute_url()}analysis/")
    assert "Heron" in client.get(world.url("tasks/concepts/results/")).text
    assert [page for page in pages if "treatment" in client.get(page).text] == []
    world.go("concepts-due")
    work()
    assert [page for page in pages if "treatment" in client.get(page).text] == pages


def test_a_participants_pages_cost_no_more_queries_with_more_teams_and_runs(i2b2, team):
    client = client_of(lead_of(team))

    def queries():
        counts = []
        for page in ["/", *map(i2b2.url, ["", "team/", "tasks/concepts/"]), i2b2.api("tasks/concepts/runs/")]:
            client.get(page)
            with CaptureQueriesContext(connection) as made:
                assert client.get(page).status_code == 200
            counts.append(len(made))
        return counts

    i2b2.submit(team, "concepts")
    few = queries()
    i2b2.submit(team, "concepts", seed=1)
    for number in range(3):
        i2b2.submit(i2b2.team(f"Rival {number}"), "concepts", seed=number)
    assert queries() == few


def test_an_upload_that_another_request_found_to_be_a_repeat_gets_the_first_receipt(i2b2, team):
    first, second = interrupted(i2b2, team), interrupted(i2b2, team)
    own_copy, passed = Run.objects.select_related("file").get(pk=second.pk), scoring.Check([], 1)
    for run in (first, second):
        decide_status(run, passed, timezone.now())
    assert decide_status(own_copy, passed, timezone.now()) == Receipt(first, repeated=True)

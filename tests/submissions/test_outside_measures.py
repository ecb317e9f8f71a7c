"""Outside measures on the site: declaring them, judges' claims and results, and what pages make of them."""

import tomllib
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from challenge.definition.create import copy_of
from challenge.definition.dump import dump
from challenge.models import Mail
from challenge.refusals import Invalid
from challenge.services.access_report import access_report
from scoring.analysis.bundles import Bundle
from submissions.models import Judging, OutsideResult, Run
from submissions.services.archive import archive_challenge, purge
from submissions.services.rescoring import apply_rescore, upload_version
from tests.organizer import Admin, words, zipped
from tests.submissions.judging import GOLD, ApiJudge, host, send
from tests.submissions.results.contest import PAGES
from tests.world import api_of, client_of, lead_of, named, work


@pytest.fixture
def world(site):
    return host(site)


@pytest.fixture
def judge(world):
    return ApiJudge(world)


def leaderboard(world, task="notes"):
    return Client().get(world.api(f"tasks/{task}/leaderboard/"))


def standings(world, task="notes"):
    return [(row["rank"], row["team"], row["score"]) for row in leaderboard(world, task).json()["tracks"]["all"]]


def close(world):
    world.go("due", minutes=1)
    work()


def open_every_page(world, task):
    """Return the text of all the task's pages, as the public and the team of its first run see them."""
    run = world.task(task).runs.scorable().first()
    client = client_of(lead_of(run.team))
    paths = [f"tasks/{task}/results/{page}" for page in PAGES]
    paths += ["", f"tasks/{task}/", f"tasks/{task}/runs/{run.pk}/", f"tasks/{task}/runs/{run.pk}/analysis/"]
    pages = [client.get(world.url(path), follow=True) for path in paths]
    assert {path: page.status_code for path, page in zip(paths, pages, strict=True) if page.status_code != 200} == {}
    assert client.get(world.api(f"tasks/{task}/")).status_code == 200
    organizer = client_of(world.organizer)
    for path in (f"runs/{run.pk}/errors/", f"runs/{run.pk}/errors/1/", "publishing/"):
        assert organizer.get(world.url(f"tasks/{task}/{path}")).status_code < 500
    bundle = world.site.folder / "bundle.zip"
    bundle.write_bytes(organizer.get(world.url(f"tasks/{task}/results/bundle.zip")).content)
    assert {figure.agrees for figure in Bundle(str(bundle)).figures()} == {True}
    return " ".join(page.text for page in pages)


def test_results_wait_for_the_measure_that_ranks_and_are_blind_until_then(world, judge):
    judge.score_next(0.3125, a=0.125, b=0.5)
    ash = Run.objects.get(team__name="Ash")
    receipt = api_of(lead_of(ash.team)).get(world.api(f"tasks/notes/runs/{ash.pk}/"))
    assert receipt.status_code == 200 and "0.3125" not in receipt.text

    close(world)
    assert leaderboard(world).status_code == 403
    publishing = client_of(world.organizer).get(f"{world.url()}tasks/notes/publishing/")
    assert "1 run waits for Word recall, which ranks" in publishing.text

    judge.score_next(0.75, a=0.5, b=1)
    work()
    assert standings(world) == [(1, "Beech", 0.75), (2, "Ash", 0.3125)]
    best = leaderboard(world).json()["tracks"]["all"][0]
    assert best["interval"] == [0.5, 1] and best["scores"]["rouge1"] == 0.75
    assert "word-recall-scorer:1" in open_every_page(world, "notes")
    assert client_of(lead_of(ash.team)).get(world.url("tasks/notes/results/bundle.zip")).status_code == 403


def test_judges_share_a_task_and_no_run_gets_two_results(world, judge, clock):
    first, second = judge.claim(), judge.claim()
    assert first["run"] != second["run"] and judge.claim() is None

    clock.shift(timedelta(seconds=50))
    judge.report(second, "working")
    clock.shift(timedelta(seconds=50))
    taken_over = judge.claim()
    assert taken_over["run"] == first["run"] and judge.claim() is None
    assert judge.score(first, 0.1).json()["code"] == "claim_lost"
    assert [judge.score(taken_over, total).status_code for total in (0.2, 0.3)] == [200, 200]
    assert list(OutsideResult.objects.values_list("run", "total")) == [(first["run"], 0.2)]


@pytest.mark.parametrize(
    ("total", "values", "cause"),
    [
        (None, {}, "There is no score for word-recall"),
        (float("nan"), {}, "must be a finite number"),
        (0.9, {"a": 0.5, "b": 1}, "average to 0.75, but its total is 0.9"),
        (1, {"z": 1}, "documents that the gold lacks: z"),
    ],
)
def test_a_faulty_result_is_refused_with_its_cause(judge, total, values, cause):
    response = judge.score(judge.claim(), total, **values)
    assert response.status_code == 400 and cause in response.json()["detail"]
    assert not OutsideResult.objects.exists()


def test_a_failure_frees_the_slot_and_only_organizers_learn_why(world, judge):
    claim = judge.claim()
    assert judge.report(claim, "failed", cause="SECRET cause", output="<b>SECRET").json() == {"state": "taken_out"}
    run = Run.objects.get(pk=claim["run"])
    assert (run.status, run.slot) == ("withdrawn", None)
    lead = lead_of(run.team)
    assert "could not score this run" in Mail.objects.filter(to=lead.email).latest("pk").body
    for text in [
        *Mail.objects.values_list("body", flat=True),
        client_of(lead).get(run.get_absolute_url()).text,
        api_of(lead).get(world.api(f"tasks/notes/runs/{run.pk}/")).text,
    ]:
        assert "SECRET" not in text
    admin = Admin.of(world)
    assert "1 Runs that a judge failed on" in admin.read()
    assert "Ash" in admin.read("runs/", judging="failed")
    assert "SECRET cause" in admin.read(f"runs/{run.pk}/") and "&lt;b&gt;SECRET" in admin.get(f"runs/{run.pk}/").text

    admin.do(f"runs/{run.pk}/reinstate/")
    work()
    assert {judge.claim()["run"], judge.claim()["run"]} == set(Run.objects.values_list("pk", flat=True))

    archive_challenge(world.organizer, world.challenge, timezone.now(), "Over", before_purge=False)
    purge(world.organizer, world.challenge, timezone.now(), "Over", evidence=False)
    assert set(Judging.objects.values_list("cause", "output")) == {("", "")}


def test_a_further_measure_makes_a_new_edition_and_its_failure_costs_no_rank(world, judge):
    judge.score_next(1)
    judge.score_next(0.75)
    close(world)
    assert "no test is possible" in open_every_page(world, "notes").lower()
    world.reload(("[tasks.masks]", "[tasks.notes.measures.errors]\nhigher_is_better = false\n[tasks.masks]"))
    work()
    assert not world.task("notes").editions.drafts().exists()

    judge.score_next(3)
    failed = judge.claim()
    assert failed["measures"] == ["errors"]
    assert judge.report(failed, "failed", cause="Invented").json() == {"state": "failed"}
    assert judge.claim() is None
    work()
    draft = world.task("notes").editions.drafts().get()
    assert [(row["rank"], row["scores"]["errors"]) for row in draft.board["entries"]] == [(1, 3), (2, None)]
    assert "errors" not in leaderboard(world).json()["tracks"]["all"][0]["scores"]
    Admin.of(world).do(f"runs/{failed['run']}/judge-again/")
    assert judge.claim()["run"] == failed["run"]


def test_results_of_another_scorer_version_do_not_rank(world, judge):
    judge.score_next(0.5)
    ApiJudge(world, version="2").score_next(0.9)
    assert [run.scores.main.value for run in Run.objects.all()] == [0.5, None]


def test_after_a_gold_correction_runs_are_judged_again(world, judge):
    judge.score_next(0.5)
    late = judge.claim()
    dataset = world.challenge.datasets.get(name="test")
    corrected = named(GOLD.replace("no fever", "no rash").encode())
    correction = upload_version(world.organizer, dataset, "gold.csv", corrected, timezone.now(), "Corrected")
    work()
    apply_rescore(world.organizer, correction, timezone.now())
    assert judge.score(late, 0.5).json()["code"] == "claim_lost"
    assert [run.scores.main.value for run in Run.objects.all()] == [None, None]
    judge.score_next(0.25)
    assert Run.objects.first().scores.main.value == 0.25


def test_home_and_readiness_say_when_no_judge_is_seen(world, judge, clock):
    admin = Admin.of(world)
    warning = "No judge has been seen for task “notes”"
    assert f"{warning}. 2 runs wait" in admin.read() and f"{warning}. 2 runs wait" in admin.read("readiness/")
    judge.score_next(1)
    assert warning not in admin.read() and "1 Runs of “Notes” that wait for a judge" in admin.read()
    clock.shift(timedelta(minutes=5))
    assert f"{warning} since" in admin.read()


def test_a_judges_downloads_are_in_the_data_owners_export(world, judge):
    gold = judge.client.get(judge.route).json()["gold"][0]
    assert b"".join(judge.client.get(f"{judge.route}gold/{gold['id']}/")) == GOLD.encode()
    report = access_report(world.organizer, world.challenge, None, timezone.now())
    assert f"dataset downloaded,{world.organizer.email}" in report


def test_the_admin_edits_them_and_dump_and_copy_keep_them(world, site, tmp_path):
    page = f"tasks/{world.task('notes').pk}/"
    admin = Admin.of(world)
    assert "Nothing was changed" in admin.do(page)
    admin.do(page, outside_measures="word-recall | Word recall\r\nerrors | Errors | lower is better | imported")
    assert "cannot be read" in admin.refused(page, outside_measures="errors | Errors | lower")
    dumped = tomllib.loads(dump(world.challenge, tmp_path / "dumped").read_text())
    assert dumped["tasks"]["notes"]["measures"] == {
        "word-recall": {"title": "Word recall"},
        "errors": {"title": "Errors", "higher_is_better": False, "imported": True},
    }
    copy, _ = copy_of(site.user("root", admin=True), world.challenge, world.at("due").date(), "c", "C", timezone.now())
    assert copy.tasks.get(name="notes").outside == world.task("notes").outside
    assert ApiJudge(world).claim()["measures"] == ["word-recall"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[tasks.masks]", "[tasks.notes.measures.BLEU]\n[tasks.masks]", "The name “BLEU” is taken"),
        ("measures.dice]", 'measures."a b"]', "cannot be a measure's name"),
        ('[tasks.masks.measures.dice]\ntitle = "Dice"', "", "has no measure of its own"),
        ('format = "files"', 'format = "files"\nrank_by = { dice = 1, iou = 1 }', "There is no measure 'iou'"),
        ('files = ["txt"]', 'files = ["txt", "answers"]', "task “masks”"),
    ],
)
def test_a_faulty_set_up_is_refused(world, old, new, cause):
    with pytest.raises(Invalid, match=cause):
        world.reload((old, new))


def test_a_column_of_answers_is_held_back_for_a_task_that_reads_no_files(world):
    with pytest.raises(Invalid, match="task “masks”"):
        world.reload(
            ('datasets = ["scans"]', 'datasets = ["test"]'), ('files = ["txt"]', 'files = ["answers:summary"]')
        )


@pytest.mark.parametrize("values", [[{}, {}], [{"one": 0.25, "two": 0.75}, {"one": 0.75}]])
def test_any_files_are_checked_for_their_names_and_ranked_by_the_first_outside_measure(world, values):
    ash, beech = world.challenge.teams.order_by("name")
    refused = send(world, ash, "anything", "masks", "other.txt")
    assert refused.status == "invalid" and "This lacks answer.txt" in refused.problems[0]["message"]
    assert send(world, ash, b"\0anything", "masks", "answer.txt").status == "counted"
    wrapped = zipped({"out/answer.txt": "more", "out/extra.bin": "x"}).getvalue()
    waiting = send(world, beech, wrapped, "masks", "run.zip")
    assert "Dice" in words(client_of(world.organizer).get(f"/admin/challenges/summaries/runs/{waiting.pk}/"))

    judge = ApiJudge(world, "masks")
    judge.score_next(0.5, **values[0])
    judge.score_next(0.75, **values[1])
    close(world)
    assert standings(world, "masks") == [(1, "Beech", 0.75), (2, "Ash", 0.5)]
    assert "Dice" in open_every_page(world, "masks")
    assert "masks" not in Admin.of(world).read("readiness/").partition("A judge scores")[0]

"""Tasks that something other than F1 ranks: from the upload to every page, export and bundle."""

import html
import json
import re
import tomllib

import pytest
from django.urls import reverse
from django.utils import timezone

import scoring
from challenge.definition.create import copy_of
from challenge.definition.dump import dump
from challenge.models import Task
from challenge.refusals import Invalid
from challenge.services.readiness import readiness
from scoring.analysis.bundles import Bundle
from submissions.models import Evaluation, Run
from submissions.policy.identical_runs import find_identical_runs
from submissions.services.rescoring import upload_version
from submissions.services.results import prepare_now
from tests.organizer import Admin
from tests.submissions.results.contest import PAGES, answers, start_contest, unzipped, zipped
from tests.world import client_of, named, work

GOLD = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
ANY_FILES = ('files = ["txt", "numbers"]', 'files = ["txt", "answers"]')
KNOWN_LABELS = ("secret_labels = true\n", "")


def gold_table(values):
    return "id,text,score\n" + "".join(f"pair-{at},Invented pair {at},{value}\n" for at, value in enumerate(values))


def run_table(values):
    return {"run.csv": "id,score\n" + "".join(f"pair-{at},{value}\n" for at, value in enumerate(values))}


def off_by(error):
    return run_table([value + error for value in GOLD])


def numbers_contest(site, more=""):
    gold = {"test.csv": gold_table(GOLD)}
    return start_contest(site, ANY_FILES, more=more, format="numbers", kind="numbers", gold=gold)


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def standings(contest):
    return [(row["rank"], row["team"], row["score"]) for row in contest.route().json()["tracks"]["all"]]


def recomputed(contest, folder):
    response = contest.page("bundle.zip", contest.organizer)
    (folder / "bundle.zip").write_bytes(response.content)
    bundle = Bundle(str(folder / "bundle.zip"))
    figures = list(bundle.figures())
    assert figures and [figure for figure in figures if not figure.agrees] == []
    return bundle


@pytest.fixture
def by_mae(site):
    """Published results in which Ash's best run is 0.5 off, Beech and Cherry tie at 1, and Damson is 4 off."""

    def play():
        contest = numbers_contest(site, 'rank_by = "mae"\nabove_mean_only = true\n')
        for team, error in [("Ash", 3), ("Ash", 0.5), ("Beech", 1), ("Cherry", -1), ("Damson", 4)]:
            contest.send(team, off_by(error))
        contest.finish()
        return contest

    return site.once("contest ranked by mae", play)


@pytest.mark.parametrize("name", scoring.available_formats())
@pytest.mark.slow
def test_every_format_goes_from_upload_to_every_page_and_recompute(site, tmp_path, name):
    sample = scoring.available_formats()[name].sample
    files = (f'files = ["txt", "{name}"]', 'files = ["txt"]')
    contest = start_contest(site, files, KNOWN_LABELS, format=name, kind=name, gold=dict(sample.gold))
    gold = scoring.load_gold(name, site.folder / "data" / "test")
    expected = gold.score(scoring.NamedFile("run.zip", named(zipped(sample.run)))).evidence
    for team in ("Ash", "Beech"):
        assert contest.send(team, dict(sample.run)).status == Run.Status.COUNTED
    contest.finish()

    organizer = client_of(contest.organizer)
    run = contest.runs["Ash"]
    receipt = contest.route(f"runs/{run.pk}/", contest.organizer).json()
    row = contest.route().json()["tracks"]["all"][0]
    for shown in (receipt, row):
        assert {key: shown[key] for key in ("score", "measure", "higher_is_better", "scores")} == expected.summary()
        assert ("f1" in shown) == (expected.counts is not None)

    assert expected.measure.show(expected.score) in words(contest.page())
    for view in PAGES:
        assert "NaN" not in words(contest.page(view))
        assert contest.route(f"results.tex?view={view.strip('/') or 'leaderboard'}").status_code == 200
        is_untested = len(expected.documents) == 1 and view in ("significance/", "compare/")
        has_no_table = is_untested or (expected.counts is None and view == "figures/")
        as_csv = contest.route(f"results.csv?view={view.strip('/') or 'leaderboard'}")
        assert as_csv.status_code == (404 if has_no_table else 200)
    own_pages = [f"tasks/main/runs/{run.pk}/{page}" for page in ("", "analysis/", "errors/", "errors/1/")]
    for page in [*own_pages, "tasks/main/publishing/", "results/"]:
        assert expected.measure.title in words(organizer.get(contest.url(page))) or "errors" in page
    assert f"The hardest {gold.format.document_noun.plural}" in words(organizer.get(contest.url(own_pages[2])))
    assert expected.measure.show(expected.score) in words(organizer.get(reverse("admin:run", args=["tiny", run.pk])))
    version = 1 if expected.is_plain_counts else 2
    if len(expected.documents) == 1:  # It has no test.
        version = 3
    assert recomputed(contest, tmp_path).manifest["version"] == version


def test_the_lowest_error_wins_and_those_worse_than_the_mean_are_not_listed(by_mae, tmp_path):
    assert standings(by_mae) == [(1, "Ash", 0.5), (2, "Beech", 1), (2, "Cherry", 1)]
    page = words(by_mae.page())
    assert "Ash ranks first, significantly ahead of every other team" in page
    assert "The 1 worse than the mean is not listed" in page and "MAE (lower is better)" in page
    header = by_mae.route("results.csv").text.splitlines()[0]
    assert header == "track,rank,team,run,score,interval_low,interval_high,pearson,spearman,rmse,about"
    assert "rank-by:mae" in recomputed(by_mae, tmp_path).manifest["signature"]


def test_differences_are_negative_for_the_better_run_where_lower_is_better(by_mae):
    pair = by_mae.route("significance/").json()["tracks"]["all"][0]
    assert (pair["a"], pair["b"], pair["difference"]) == ("Ash", "Beech", -0.5)
    for query in ("?a=1&b=2", "?a=2&b=1"):
        assert "Ash (run 2) is significantly ahead of Beech (run 1), by 0.5000" in words(
            by_mae.page(f"compare/{query}")
        )
    assert by_mae.route("tables/?view=compare").json()["tables"][-1]["rows"] == [["A", 10], ["B", 0], ["Neither", 0]]


def test_statistics_that_are_the_gold_go_only_to_those_who_may_have_it(by_mae):
    member = by_mae.lead("Ash")
    errors = by_mae.url(f"tasks/main/runs/{by_mae.runs['Ash'].pk}/errors/")
    assert by_mae.page("bundle.zip", member).status_code == client_of(member).get(errors).status_code == 403
    by_mae.go("gold")
    assert by_mae.page("bundle.zip").status_code == by_mae.route("bundle.zip").status_code == 403
    statistics = json.loads(unzipped(by_mae.page("bundle.zip", member).content)["counts/1.json"])
    assert sorted(statistics["evidence"]["statistics"]["gold"]) == GOLD
    assert "Invented pair 2 Gold 3 Predicted 3.5" in words(client_of(member).get(f"{errors}3/"))


def test_a_gold_correction_shows_its_changes_in_the_measures_direction(by_mae):
    dataset = by_mae.challenge.datasets.get()
    corrected = named(gold_table([value + 1 for value in GOLD]).encode(), "test.csv")
    correction = upload_version(by_mae.organizer, dataset, "test.csv", corrected, timezone.now(), "All were too low")
    work()
    page = words(client_of(by_mae.organizer).get(reverse("admin:rescore", args=["tiny", correction.pk])))
    assert "Beech 2 Up to 1 1.0000 0.0000 -1.0000 Ash 1 Down to 2 0.5000 0.5000 +0.0000" in page


def test_rank_by_is_applied_to_stored_evidence(by_mae, tmp_path):
    evaluations = Evaluation.objects.count()
    Task.objects.update(rank_by={"pearson": 1, "spearman": 3})
    prepare_now(by_mae.main, timezone.now())
    assert "Runs are now ranked by weighted mean of" in by_mae.publishing()
    by_mae.press("publish", note="Another measure")
    assert [rank for rank, _, _ in standings(by_mae)] == [1, 1, 1, 1] and Evaluation.objects.count() == evaluations
    assert "rank-by:pearson*1+spearman*3" in recomputed(by_mae, tmp_path).manifest["signature"]
    assert by_mae.route("leaderboard/?edition=1").json()["measure"] == "mae"


def test_a_constant_run_is_not_ranked_and_its_team_is_told_why(site, tmp_path):
    contest = numbers_contest(site)
    contest.send("Ash", run_table(GOLD[::-1]))
    constant = contest.send("Beech", run_table([5] * 10))
    contest.finish()
    assert standings(contest) == [(1, "Ash", pytest.approx(-1))]
    receipt = contest.route(f"runs/{constant.pk}/", contest.lead("Beech")).json()
    assert (receipt["score"], receipt["scores"]["mae"]) == (None, 2.5)
    for page in ("", "analysis/"):
        text = words(client_of(contest.lead("Beech")).get(constant.get_absolute_url() + page))
        assert "is undefined for this run, so it is not ranked. That happens when a run gives the same answer" in text
    assert "undefined for 1 run, which is not ranked" in words(contest.page())
    for view in [*PAGES, "analysis/?run=2"]:
        assert not re.search(r"\b(nan|NaN|inf|None)\b", words(contest.page(view)))
    recomputed(contest, tmp_path)


def test_the_same_numbers_in_another_file_are_found(site):
    contest = numbers_contest(site)
    for team, values in [("Ash", GOLD), ("Beech", [float(value) for value in GOLD]), ("Cherry", GOLD[::-1])]:
        contest.send(team, run_table(values))
    [group] = find_identical_runs(contest.main)
    assert {team.name for team in group.team_by_run.values()} == {"Ash", "Beech"}


def test_another_measure_of_labels_ranks_and_f1_keeps_its_meaning(site, tmp_path):
    contest = start_contest(site, more='options = { rank_by = "mcc" }\n')
    contest.enter(Ash=18, Beech=6)
    contest.finish()
    row = contest.route().json()["tracks"]["all"][0]
    assert (row["measure"], row["score"], row["f1"]) == ("mcc", pytest.approx(0.8), 0.9)
    assert "which is not what ranks here" in words(contest.page("compare/"))
    assert recomputed(contest, tmp_path).manifest["version"] == 2
    task = tomllib.loads(dump(contest.challenge, tmp_path / "dump").read_text())["tasks"]["main"]
    assert task["rank_by"] == "mcc" and "options" not in task
    with pytest.raises(Invalid, match="the measure that ranks it change only by a correction"):
        contest.reload(('"mcc"', '"kappa"'))


def test_a_mean_over_datasets_is_shown_dataset_by_dataset(site, tmp_path):
    contest = numbers_contest(site, 'rank_by = "mae"\n')
    (site.folder / "data" / "small.csv").write_text("id,text,score\nx,An invented x,1\ny,An invented y,2\n")
    contest.reload(
        ("[releases.gold]", '[datasets.small]\npath = "data/small.csv"\n[releases.gold]'),
        ('datasets = ["test"]\nopens', 'mean_over = "datasets"\ndatasets = ["test", "small"]\nopens'),
    )
    contest.send("Ash", {"test/test.csv": off_by(1)["run.csv"], "small/small.csv": "id,score\nx,4\ny,5\n"})
    contest.finish()
    assert standings(contest) == [(1, "Ash", 2)]
    by_dataset = contest.route("tables/?view=analysis").json()["tables"][1]
    assert sorted(row[1:4] for row in by_dataset["rows"]) == [["small", 2, 3], ["test", 10, 1]]
    recomputed(contest, tmp_path)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('rank_by = "bleu"', "There is no measure 'bleu'. Choose from: pearson"),
        ("rank_by = { mae = 1, pearson = 1 }", "cannot be averaged"),
        ('mean_over = "documents"', "no score for a single document"),
        ('rank_by = "mae"\noptions = { rank-by = "rmse" }', "both there and in its options"),
    ],
)
def test_a_measure_that_cannot_rank_is_refused(site, keys, message):
    with pytest.raises(Invalid, match=message):
        numbers_contest(site).reload(("secret_labels = true", keys))


def test_weights_go_from_the_admin_into_a_copy(site):
    contest = numbers_contest(site)
    admin = Admin.of(contest)
    form = f"tasks/{contest.main.pk}/"
    assert "must be a number above 0" in admin.refused(form, rank_by="mae = nan, rmse")
    admin.do(form, rank_by="rmse, mae = 2.5", mean_over="datasets")
    admin.do(form, title="Saved again with the weights as the form shows them")
    now = timezone.now()
    copy, _ = copy_of(site.user("root", admin=True), contest.challenge, now.date(), "again", "Again", now)
    task = copy.tasks.get()
    assert (task.rank_by, task.mean_over, task.secret_labels) == ({"mae": 2.5, "rmse": 1}, "datasets", True)


def test_a_short_perfect_segment_is_not_listed_as_the_hardest(site):
    gold = {"test.csv": "id,text,reference\nshort,Ja.,Yes.\nlong,Kein Fieber seit gestern.,No fever since yesterday.\n"}
    contest = start_contest(site, format="texts", kind="answers", gold=gold)
    run = contest.send("Ash", {"run.csv": "id,answer\nshort,Yes.\nlong,No fever since today.\n"})
    table = client_of(contest.organizer).get(f"{run.get_absolute_url()}errors/?download=hardest.csv").text
    assert [line.split(",")[0] for line in table.splitlines()] == ["document", "long", "short"]


def test_readiness_passes_a_gold_of_numbers(site):
    checks = readiness(numbers_contest(site).challenge, timezone.now())
    assert [check.findings for check in checks if check.title.startswith("The gold")] == [[]]


@pytest.mark.parametrize("wrong", ["LABEL_1", "0.93"])
def test_a_label_that_the_gold_lacks_is_an_error_and_costs_no_slot(site, wrong):
    contest = start_contest(site, KNOWN_LABELS)
    run = contest.send("Ash", answers(0, wrong))
    assert (run.status, run.slot) == (Run.Status.INVALID, None)
    assert "no, yes" in run.problems[0]["message"]
    assert contest.send("Ash", 12).slot == 1


def test_the_check_knows_the_training_datas_labels_and_no_secret_ones(site):
    contest = start_contest(site)
    contest.reload(KNOWN_LABELS)  # A file that is silent leaves them secret.
    assert contest.send("Ash", answers(10, "LABEL_1")).status == Run.Status.COUNTED
    (site.folder / "data" / "train.csv").write_text("id,text,label\nx,An invented training note,maybe\n")
    training = '[datasets.train]\npath = "data/train.csv"\n'
    training += '[releases.train]\ndatasets = ["train"]\nfiles = ["txt", "labels"]\nat = "start"\n'
    contest.reload(
        ("[releases.gold]", training + "[releases.gold]"), ("[tasks.main]", "[tasks.main]\nsecret_labels = false")
    )
    assert contest.send("Ash", answers(10, "maybe")).status == Run.Status.COUNTED
    assert contest.send("Ash", answers(11, "LABEL_1")).status == Run.Status.INVALID


def test_the_organizer_is_told_what_the_options_ignore(site):
    gold = {"a.txt": "No fever.", "a.ann": "T1\tProblem 3 8\tfever\nA1\tNegated T1\n"}
    contest = start_contest(site, format="brat-entities", kind="ann", gold=gold)
    findings = [finding for check in readiness(contest.challenge, timezone.now()) for finding in check.findings]
    [ignored] = [finding for finding in findings if "its options ignore" in finding.text]
    assert "Negated" in ignored.details[0]
    edit = contest.reload(("secret_labels = true", "options = { ignore-repeats = true }"))
    assert any("Negated" in warning for warning in edit.warnings)

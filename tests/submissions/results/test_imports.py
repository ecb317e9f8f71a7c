"""Scores that people gave outside the site: the runs for the raters, the preview, and the results."""

import csv
import io
import zipfile

import pytest
from django.utils import timezone

from challenge.models import Task
from challenge.services.access_report import access_report
from scoring.cli.recompute import main as recompute
from submissions.models import Edition, OutsideResult, ScoreImport
from submissions.services.archive import archive_challenge, purge
from tests.organizer import Admin, words
from tests.submissions.results.contest import answers, start_contest, unzipped
from tests.world import api_of, named, work

pytestmark = pytest.mark.both_databases


def with_measure(contest, name="fluency", ranks=True, imported=True):
    measure = {"name": name, "title": name.capitalize(), "imported": imported}
    Task.objects.filter(pk=contest.main.pk).update(outside_measures=[measure], rank_by=name if ranks else "")


def board(contest, query=""):
    rows = contest.route(f"leaderboard/{query}").json()["tracks"]["all"]
    return [(row["rank"], row["team"], round(row["score"], 4)) for row in rows]


def ratings(run, value, documents):
    return "".join(f"{run},record-{at:02},{value + at % 2}\n" for at in documents)


def send(contest, table):
    return Admin.of(contest).send("imports/add/", task=contest.main.pk, file=named(table.encode(), "ratings.csv"))


def decide(contest, decision):
    return Admin.of(contest).do(f"imports/{ScoreImport.objects.first().pk}/{decision}/")


@pytest.fixture
def closed(site):
    """Three runs, named after their teams, in a closed task that is ranked by imported ratings."""

    def play():
        contest = start_contest(site)
        with_measure(contest)
        for team, right in {"Ash": 18, "Beech": 17, "Cherry": 6}.items():
            contest.send(team, {f"{team}/{team}.csv": answers(right)["run.csv"]}, title=team.lower())
        contest.finish()
        return contest

    return site.once("a contest that awaits ratings", play)


def test_a_sample_of_the_top_teams_is_previewed_applied_and_described(closed, tmp_path):
    rows = ratings("ash", 1, range(10)) + ratings(closed.runs["Beech"].pk, 3, range(5)) + "oak,x,1\nash,record-99,1\n"
    preview = words(send(closed, "run,id,fluency\n" + rows))
    assert "Line 17: No scored run of this task has the id, name or code “oak”" in preview
    assert "Line 18: No scored document has the id record-99" in preview
    assert "has no fluency for 5 documents that others have: record-05" in preview
    assert "Beech – 1 – 3.4000" in preview
    assert "1 counted run is not in the table" in preview
    assert "1 Imports of scores to apply or drop" in Admin.of(closed).read()
    work()
    assert closed.page().status_code == 403

    decide(closed, "apply")
    work()
    assert board(closed) == [(1, "Beech", 3.4), (2, "Ash", 1.5)]
    page = words(closed.page())
    assert "known for 2 of 3 runs, from 2 of 3 teams" in page
    assert "a sample of 5 to 10 " in page
    # On the five that both have, the difference is always 2.
    [pair] = closed.route("significance/").json()["tracks"]["all"]
    assert [pair["difference"], pair["interval"]] == [pytest.approx(2), pytest.approx([2, 2])]
    for rest in ("runs/", "significance/", "analysis/", "compare/", "systems/", "corpus/"):
        assert closed.page(rest).status_code == 200
    assert "by 2.0000 (raw p =" in words(closed.page("compare/"))
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(closed.page("bundle.zip", closed.organizer).content)
    assert recompute(["recompute", str(bundle)]) == 0


def test_a_faulty_dropped_or_superseded_table_changes_nothing(closed):
    refused = send(closed, "run,fluency\nash,good\nbeech,1\nbeech,2\n")
    assert refused.status_code == 400
    assert "ratings.csv:2: “good” is not a number" in words(refused)
    assert "ratings.csv:4: Line 3 gives this another fluency" in words(refused)
    send(closed, "run,fluency\nash,1\n")
    first = ScoreImport.objects.get()
    send(closed, "run,fluency\nash,2\n")
    assert "a later one took its place" in Admin.of(closed).refused(f"imports/{first.pk}/apply/")
    decide(closed, "drop")
    assert not OutsideResult.objects.exists()


def test_a_further_measure_makes_a_new_edition(finished):
    with_measure(finished, ranks=False)
    table = named(f"run,fluency\n{finished.runs['Cherry'].pk},4\n".encode(), "totals.csv")
    organizer = api_of(finished.organizer)
    preview = organizer.post(finished.api("tasks/main/imports/"), {"file": table}).json()
    assert (preview["scores"][0]["score"], preview["ranks"]) == (4, {})
    work()
    assert not Edition.objects.drafts().exists()
    organizer.post(finished.api(f"tasks/main/imports/{preview['id']}/apply/"))
    work()
    assert [entry["scores"]["fluency"] for entry in Edition.objects.drafts().get().board["entries"]] == [None, None, 4]


def test_raters_get_runs_under_codes_which_the_import_accepts(closed):
    def download(**choices):
        response = Admin.of(closed).send("imports/runs/", task=closed.main.pk, **choices)
        return response.getvalue()

    blind = unzipped(download(blind="on"))
    codes = [row["run"] for row in csv.DictReader(io.StringIO(blind["manifest.csv"]))]
    assert list(blind) == [*(f"{code}/run.csv" for code in sorted(codes)), "manifest.csv"]
    [cherry] = [code for code in codes if blind[f"{code}/run.csv"] == answers(6)["run.csv"]]
    with zipfile.ZipFile(io.BytesIO(download())) as archive:
        manifest = {row["team"]: row for row in csv.DictReader(io.StringIO(archive.read("manifest.csv").decode()))}
        assert list(unzipped(archive.read(manifest["Cherry"]["file"]))) == ["Cherry/Cherry.csv"]
    assert manifest["Cherry"]["code"] == cherry
    assert access_report(closed.organizer, closed.challenge, None, timezone.now()).count("run downloaded") == 6

    send(closed, f"run,fluency\n{cherry.lower()},5\n")
    decide(closed, "apply")
    work()
    assert board(closed) == [(1, "Cherry", 5)]


def test_erasing_removes_what_an_import_quotes(closed):
    send(closed, "run,fluency\nash,1\nzebrafinch,2\n")
    archive_challenge(closed.organizer, closed.challenge, timezone.now(), "Over", before_purge=True)
    purge(closed.organizer, closed.challenge, timezone.now(), "Over", evidence=True)
    assert list(ScoreImport.objects.values_list("status", "problems")) == [("dropped", [])]
    assert "erased" in Admin.of(closed).refused("imports/runs/", task=closed.main.pk)


def test_the_judgments_of_mts_dialog_rank_its_systems(site, cases):
    case = cases / "texts-mts-dialog"
    columns = 'id_column = "ID"\ninput_columns = ["dialogue"]\nanswer_columns = ["section_text", "section_header"]\n'
    edits = [("[releases.gold]", f"{columns}[releases.gold]"), ('["txt", "labels"]', '["txt", "answers"]')]
    gold = {"gold.csv": (case / "gold.csv").read_text()}
    contest = start_contest(site, *edits, format="texts", gold=gold, more='options = { column = "section_text" }')
    with_measure(contest, "factual-f1")
    for path in sorted((case / "runs").iterdir()):
        contest.send(f"Team {path.stem[-1]}", {path.name: path.read_text()}, title=path.stem)
    assert "Warnings" not in words(send(contest, (case / "judgments.csv").read_text()))
    decide(contest, "apply")
    contest.finish()
    assert board(contest) == [(1, "Team 4", 0.7279), (2, "Team 2", 0.7136), (3, "Team 3", 0.709), (4, "Team 1", 0.6138)]
    edition = Edition.objects.get()
    assert all(row["interval"][0] < row["score"] < row["interval"][1] for row in edition.board["entries"])
    p_values = {(pair["a"], pair["b"]): pair["p"] for pair in contest.route("significance/").json()["tracks"]["all"]}
    assert p_values["Team 4", "Team 1"] < 0.05 < p_values["Team 4", "Team 2"]

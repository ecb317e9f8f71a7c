"""Which test an edition uses, the keys in its links, its stored bundle, and the majority vote."""

import json
import re

import pytest

from challenge.models import Team
from challenge.refusals import Invalid
from scoring.analysis import choice_of_test
from scoring.analysis.bundles import Bundle
from submissions.models import StoredBundle
from submissions.presenters.results import figures, run_choosers
from submissions.services.results import stored_bundles
from tests.organizer import Admin
from tests.submissions.results.contest import NOTES, gold_label, start_contest, unzipped
from tests.world import work


def labels(*wrong, notes=NOTES):
    rows = [f"record-{at:02},{gold_label(at + (at in wrong))}\n" for at in range(notes)]
    return {"run.csv": "id,label\n" + "".join(rows)}


def few_notes(site, notes, more=""):
    rows = [f"record-{at:02},Invented note {at},{gold_label(at)}\n" for at in range(notes)]
    contest = start_contest(site, gold={"test.csv": "id,text,label\n" + "".join(rows)}, more=more)
    contest.send("Ash", labels(notes=notes))
    contest.send("Beech", labels(0, 1, notes=notes))
    contest.finish()
    return contest


def recomputed(contest, tmp_path):
    """The manifest of the current bundle, all of whose figures follow from its counts."""
    path = tmp_path / "bundle.zip"
    path.write_bytes(contest.page("bundle.zip").content)
    bundle = Bundle(str(path))
    assert [figure for figure in bundle.figures() if not figure.agrees] == []
    return bundle.manifest


def correct(contest):
    work()
    assert contest.press("publish", note="Corrected.", build=contest.main.editions.last().build).status_code == 302


def test_three_notes_get_the_randomization_test_unless_the_task_chooses(site, tmp_path):
    contest = few_notes(site, 3)
    page = contest.page().text
    assert "Beech cannot be told apart from it (raw p ≥ .05, randomization test)" in page
    assert "With only 3 documents, p comes from the randomization test" in page
    answer = contest.route("significance/").json()
    assert answer["method"] == "randomization"
    assert answer["tracks"]["all"][0]["p"] == pytest.approx(0.5, abs=0.02)
    assert recomputed(contest, tmp_path)["version"] == 1

    contest.go("gold")
    admin = Admin.of(contest)
    admin.do(f"tasks/{contest.main.pk}/", test="bootstrap", majority_vote="")
    assert contest.route("").json()["test"] == "bootstrap"
    work()
    assert "The test is now bootstrap" in contest.publishing()
    correct(contest)
    assert "the bootstrap’s p is too small" in contest.page().text
    assert contest.route("significance/?edition=1").json() == answer


def test_one_note_gets_no_test_and_no_interval(site, tmp_path):
    contest = few_notes(site, 1, more='test = "bootstrap"')
    assert [row["interval"] for row in contest.route().json()["tracks"]["all"]] == [None, None]
    assert contest.route("significance/").json()["tracks"] == {"all": []}
    for page in ("", "significance/", "compare/"):
        text = contest.page(page).text
        assert "With only 1 document, no test or interval is possible." in text
        assert "significantly" not in text
    assert recomputed(contest, tmp_path)["method"] == "none"


def test_many_teams_get_more_repetitions_which_the_bundle_follows(contest, monkeypatch, tmp_path):
    monkeypatch.setattr(choice_of_test, "_REPETITIONS_PER_PAIR", 5_000)
    contest.enter(Ash=20, Beech=17, Cherry=0)
    contest.finish()
    answer = contest.route("significance/").json()
    assert answer["p_repetitions"] == {"all": 20_000}
    assert min(pair["p_holm"] for pair in answer["tracks"]["all"]) == pytest.approx(3 / 20_001)
    assert len(contest.route("significance/?top=2").json()["tracks"]["all"]) == 1
    assert recomputed(contest, tmp_path)["version"] == 3


def test_a_link_keeps_its_run_through_a_correction_but_never_leads_to_a_pseudonym(finished):
    ash, beech, cherry = re.findall(r'analysis/\?run=(\w+)"', finished.page().text)
    assert [row["stable_key"] for row in finished.route().json()["tracks"]["all"]] == [ash, beech, cherry]
    assert "Beech (run 1) has F1" in finished.page("analysis/?run=2").text

    Team.objects.filter(name="Ash").update(status=Team.Status.REJECTED)
    finished.go("gold")
    correct(finished)
    assert "Beech (run 1) has F1" in finished.page(f"analysis/?run={beech}").text
    assert "A is Cherry (run 1), and B is Beech" in finished.page(f"compare/?a={cherry}&b={beech}").text
    assert finished.page(f"analysis/?run={ash}").status_code == 400

    Team.objects.filter(name="Cherry").update(pseudonym="Team K")
    finished.go("gold", minutes=5)
    correct(finished)
    for edition in ("", "editions/1/"):
        assert cherry not in finished.page(edition).text
        assert finished.page(f"{edition}analysis/?run={cherry}").status_code == 400


def test_a_long_list_of_runs_is_cut_and_can_be_searched(finished, monkeypatch):
    monkeypatch.setattr(run_choosers, "MOST_RUNS_OFFERED", 1)

    def offered(query):
        return re.findall(r'<option value="r\w+"[^>]*>(\w+)', finished.page(f"analysis/?{query}").text)

    assert offered("") == ["Ash"]
    assert offered("find=cher") == ["Cherry"]
    assert offered("run=2") == ["Ash", "Beech"]


def test_a_bundle_is_built_once_and_again_when_a_name_is_hidden(finished, monkeypatch):
    first = finished.page("bundle.zip").content
    with monkeypatch.context() as patch:
        patch.delattr(stored_bundles, "build_bundle")
        assert finished.route("bundle.zip").content == first

    Team.objects.filter(name="Beech").update(pseudonym="Team K")
    finished.go("gold")
    correct(finished)
    assert not StoredBundle.objects.exists()
    manifest = unzipped(finished.page("editions/1/bundle.zip").content)["results.json"]
    assert "Team K" in manifest
    assert "Beech" not in manifest


def test_a_large_manifest_holds_the_same_figures(finished, monkeypatch):
    indented = unzipped(finished.page("bundle.zip").content)["results.json"]
    StoredBundle.objects.all().delete()
    monkeypatch.setattr("submissions.services.results.bundle.MOST_RUNS_INDENTED", 0)
    monkeypatch.setattr("submissions.services.results.json_stream._ITEMS_PER_PIECE", 2)
    streamed = unzipped(finished.page("bundle.zip").content)["results.json"]
    assert streamed != indented
    assert json.loads(streamed) == json.loads(indented)


def test_the_vote_is_scored_and_counts_in_no_rank_or_mean(site, tmp_path):
    contest = start_contest(site, more='majority_vote = 3\nfeedback = "live"')
    for team, wrong in {"Ash": (0, 1), "Beech": (0, 2, 3), "Cherry": (4, 5, 6, 7), "Dogwood": range(1, 20)}.items():
        contest.send(team, labels(*wrong))
    work()
    assert contest.route().json()["votes"] == []
    contest.finish()

    answer = contest.route().json()
    [vote] = answer["votes"]
    assert (vote["team"], vote["rank"], vote["f1"]) == ("Majority vote of the top 3", None, pytest.approx(0.95))
    assert contest.ranks()[0] == (1, "Ash", pytest.approx(0.9))
    assert answer["summary"]["all"]["mean"] == pytest.approx((18 + 17 + 16 + 1) / 80)
    assert answer["baselines"] == []
    assert "Majority vote of the top 3" in contest.page().text
    assert recomputed(contest, tmp_path)["runs"][-1]["key"] == "vote-all"


@pytest.mark.parametrize(
    ("more", "format", "message"), [("majority_vote = 2", "labels", "3 to 25"), ("majority_vote = 3", "texts", "texts")]
)
def test_a_vote_that_cannot_be_held_is_refused(site, more, format, message):
    with pytest.raises(Invalid, match=f"majority vote.*{message}"):
        start_contest(site, more=more, format=format, kind=format, gold={"t.csv": "id,text,label\n1,Invented,a\n"})


def test_a_heat_map_prints_what_its_table_does():
    [trace] = figures.heat_map(["Ash"], ["1", "2", "3", "4"], [[0.9799, 0.0052, 0.0149, 0]], "Rank")["data"]
    assert list(trace["text"][0]) == ["98", "1", "1", ""]

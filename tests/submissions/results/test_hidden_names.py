"""A name that a correction hides is hidden in the older editions too."""

import pytest

from scoring.cli.recompute import main as recompute
from submissions.models import Edition
from tests.organizer import Admin
from tests.submissions.results.contest import gold_table, start_contest, unzipped
from tests.world import client_of, named, work


def correct(contest):
    """Publish the next edition, and return the publishing page as it was just before."""
    work()
    page = contest.publishing()
    assert contest.press("publish", note="A correction.").status_code == 302
    return page


def take_pseudonym(contest, name, pseudonym):
    body = {"pseudonym": pseudonym}
    answer = client_of(contest.lead(name)).patch(contest.api("team/"), body, content_type="application/json")
    assert answer.status_code == 200


def recomputed_bundle(contest, edition, folder):
    """The files of an edition's bundle, once `recompute` has confirmed its figures."""
    path = folder / "bundle.zip"
    path.write_bytes(contest.page(f"editions/{edition}/bundle.zip").content)
    assert recompute(["recompute", str(path)]) == 0
    return unzipped(path.read_bytes())


def test_listing_only_teams_above_the_mean_covers_older_editions(contest, tmp_path):
    contest.enter(Ash=18, Beech=17, Cherry=6, Dogwood=4)
    contest.send("Cherry", 5, title="Telltale")
    contest.finish()
    assert "Cherry" in contest.page("editions/1/").text  # This also caches the page.
    admin = Admin.of(contest)
    admin.do(f"runs/{contest.runs['Dogwood'].pk}/disqualify/")
    admin.do(f"tasks/{contest.main.pk}/", above_mean_only="on")
    assert "Edition 1 will no longer list Cherry, Dogwood." in correct(contest)

    public = contest.everything_public(edition=1)
    assert [name for name in ("Cherry", "Dogwood", "Telltale") if name in public] == []
    assert contest.ranks("?edition=1") == [(1, "Ash", 0.9), (2, "Beech", 0.85)]
    assert contest.route("leaderboard/?edition=1").json()["summary"]["all"]["teams"] == 4
    assert contest.page("editions/1/analysis/?run=3").status_code == 400
    top_teams = [contest.route(f"tables/?view=analysis&edition={number}").json()["tables"] for number in (1, 2)]
    assert [table["rows"] for table in top_teams[0]] == [table["rows"] for table in top_teams[1]]
    counts = [name for name in recomputed_bundle(contest, 1, tmp_path) if name.startswith("counts/")]
    assert len(counts) == 4  # Each team's best run, on which the mean rests.


def test_a_winner_that_corrected_gold_takes_below_the_mean_is_hidden_where_it_won(site, tmp_path):
    contest = start_contest(site, more="above_mean_only = true\n")
    contest.enter(Ash=18, Beech=17, Cherry=6)
    contest.finish()
    admin = Admin.of(contest)
    flipped = named(gold_table(range(20)).encode(), "test.csv")
    admin.do(f"datasets/{contest.main.datasets.get().pk}/version/", file=flipped)
    work()
    admin.do(f"corrections/{contest.main.datasets.get().rescores.get().pk}/apply/")
    correct(contest)
    assert [team for _, team, _ in contest.ranks()] == ["Cherry"]
    assert contest.ranks("?edition=1") == []
    assert "no longer listed" in contest.page("editions/1/").text
    assert "Ash" not in contest.page("editions/1/").text + "".join(recomputed_bundle(contest, 1, tmp_path).values())


@pytest.mark.parametrize("pseudonym_comes_later", [False, True])
def test_the_pseudonym_of_a_team_whose_only_run_is_disqualified_covers_older_editions(
    finished, tmp_path, pseudonym_comes_later
):
    Admin.of(finished).do(f"runs/{finished.runs['Beech'].pk}/disqualify/")
    if pseudonym_comes_later:
        correct(finished)
    take_pseudonym(finished, "Beech", "Mask")
    assert "Edition 1 will show Beech as Mask." in correct(finished)

    assert "Beech" not in finished.everything_public(edition=1)
    assert (2, "Mask", 0.85) in finished.ranks("?edition=1")
    assert "Mask" in recomputed_bundle(finished, 1, tmp_path)["results.json"]
    work()
    assert not Edition.objects.drafts().exists()
    assert "Nothing has changed" in finished.publishing()

"""When results go out, and what can and cannot change them afterwards."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from challenge.models import Job, Mail, Team
from challenge.refusals import Refusal
from challenge.services.tasks import extend
from challenge.services.teams import set_team_status
from submissions.models import Edition, Run
from submissions.services import interventions, rescoring, runs
from submissions.services.checks import check_file
from submissions.services.results import prepare_editions
from submissions.services.run_status import decide_status
from submissions.services.uploads import save_new_run, store_upload
from tests.submissions.results.contest import PAGES, answers, gold_table, score_here, start_contest, zipped
from tests.world import client_of, named, work

pytestmark = pytest.mark.slow

BY_HAND = ('results = "results"\n', "")
THREE = [(1, "Ash", 0.9), (2, "Beech", 0.85), (3, "Cherry", 0.3)]
ROUTES = ["leaderboard/", "significance/", "tables/", "results.csv", "results.tex", "bundle.zip", "editions/"]


def disqualify(contest, name):
    interventions.disqualify(contest.organizer, contest.runs[name], timezone.now(), "An invented reason")


def own_score(contest, name):
    return contest.route("runs/", contest.lead(name)).json()["results"][0].get("f1")


def mails(subject):
    return Mail.objects.filter(subject__contains=subject)


def store_unchecked(contest, name, right):
    """An upload whose request has stored it, and has not yet checked it."""
    team = contest.teams[name] = contest.team(name)
    upload = runs.Upload("run.zip", named(zipped(answers(right))))
    run = store_upload(contest.lead(name), contest.main, team, upload, contest.at("due", seconds=-1))
    return run, upload


def test_nothing_shows_before_the_milestone_and_all_from_its_instant_with_no_worker(contest):
    contest.enter(Ash=18, Beech=17, Cherry=6)
    contest.close()
    contest.go("results", microseconds=-1)
    work()
    for user in (None, contest.lead("Ash")):
        pages = [*PAGES, "bundle.zip", "?download=leaderboard.csv", "editions/1/", "editions/preview/"]
        refused = [contest.page(page, user) for page in pages]
        refused += [contest.route(route, user) for route in [*ROUTES, "leaderboard/?edition=preview"]]
        assert {response.status_code for response in refused} == {403}
        assert "Beech" not in client_of(user).get(contest.url("results/")).text
    assert own_score(contest, "Ash") is None

    contest.go("results")
    assert own_score(contest, "Ash") == 0.9
    assert contest.ranks() == THREE
    assert Edition.objects.get().published_at == contest.main.scores_shown_at == contest.at("results")


def test_viewers_who_race_at_the_milestone_all_get_the_one_edition(transactional_db, contest):
    contest.enter(Ash=18)
    contest.close()
    contest.go("results")

    def look(_):
        try:
            return contest.route().json().get("edition")
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(look, range(6))) == {1}
    assert contest.challenge.audit.filter(action="results published").count() == 1


def test_results_that_are_out_stay_out_when_the_milestone_moves_before_anyone_looked(contest):
    contest.enter(Ash=18)
    contest.close()
    contest.go("results", seconds=1)
    contest.reload(('results = "due + 24h"', 'results = "due + 240h"'))
    assert contest.ranks() == THREE[:1]


def test_a_milestone_that_moves_before_it_comes_holds_the_results_back(contest):
    contest.enter(Ash=18)
    contest.close()
    contest.reload(('results = "due + 24h"', 'results = "due + 25h"'))
    contest.go("results", hours=-1)
    work()
    assert contest.route().status_code == 403


def test_a_stale_draft_never_goes_out(contest):
    contest.enter(Ash=18, Beech=17)
    contest.close()
    disqualify(contest, "Ash")
    contest.go("results")
    assert contest.route().status_code == 403
    work()
    assert contest.ranks() == [(1, "Beech", 0.85)]


def test_an_extension_holds_the_results_for_everyone(contest):
    contest.enter(Ash=18, Beech=2)
    contest.close()
    until = contest.at("results", hours=1)
    extend(contest.organizer, contest.main, contest.teams["Beech"], until, timezone.now(), "An outage")
    contest.go("results")
    contest.send("Beech", 19)
    work()
    assert contest.route().status_code == 403
    assert contest.press("show-scores").status_code == 403
    contest.site.clock.move_to(until)
    work()
    assert contest.ranks() == [(1, "Beech", 0.95), (2, "Ash", 0.9)]


def test_a_run_that_failed_to_score_holds_the_results_and_organizers_learn_why(contest):
    contest.enter(Ash=18)
    run = contest.send("Beech", 17, scored=False)
    Run.objects.filter(pk=run.pk).update(work=Job.Work.FAILED, error="The scorer ended with status 9.")
    contest.finish()
    refusal = contest.route()
    assert refusal.status_code == 403 and "Beech" not in refusal.text
    assert f"{run} could not be scored. The scorer ended with status 9." in contest.publishing()
    assert [mail.to for mail in mails("held up")] == [contest.organizer.email]

    interventions.retry_scoring(contest.organizer, run, timezone.now())
    work()
    assert contest.ranks() == THREE[:2]


def test_a_run_that_is_being_checked_holds_the_results(site):
    contest = start_contest(site, ('results = "results"', 'results = "due"'))
    contest.enter(Ash=18)
    save_new_run(*store_unchecked(contest, "Beech", 17))
    contest.close()
    assert contest.route().status_code == 403
    contest.go("due", minutes=1)
    work()
    assert contest.ranks() == THREE[:2]


def test_an_on_time_run_that_gets_its_status_after_publication_is_not_silently_left_out(contest):
    contest.enter(Beech=17)
    run, upload = store_unchecked(contest, "Ash", 18)
    contest.finish()
    assert "not in this edition" not in contest.page().text
    save_new_run(run, upload)
    decide_status(run, check_file(run.task, "run.zip", upload.content), timezone.now())
    score_here()
    work()
    assert contest.ranks() == [(1, "Beech", 0.85)]
    assert "1 counted run is not in this edition" in contest.page().text
    assert mails("A correction").get().to == contest.organizer.email
    assert "Ash (run 1) is added, at rank 1." in contest.publishing()

    contest.press("publish", note="One run was checked late.")
    assert contest.ranks() == THREE[:2]
    assert contest.route().json()["left_out"] == 0


def test_a_correction_is_a_new_edition_with_a_note_and_the_old_one_stays(finished):
    bundle = finished.page("bundle.zip").content
    disqualify(finished, "Ash")
    work()
    corrected = [(1, "Beech", 0.85), (2, "Cherry", 0.3)]
    assert finished.ranks() == THREE
    assert finished.ranks("?edition=preview", user=finished.organizer) == corrected
    assert finished.press("publish", note=" ").status_code == 400

    assert finished.press("publish", note="One <run> broke the rules.").status_code == 302
    assert finished.ranks() == corrected
    assert "One &lt;run&gt; broke the rules." in finished.page().text
    assert finished.ranks("?edition=1") == THREE
    assert "This edition was corrected" in finished.page("editions/1/").text
    assert finished.page("editions/1/bundle.zip").content == bundle
    assert finished.page("editions/3/").status_code == 404
    assert [each["note"] for each in finished.route("editions/").json()["results"]] == [
        "",
        "One <run> broke the rules.",
    ]
    assert finished.challenge.audit.filter(action="results published", actor=finished.organizer).count() == 1
    assert finished.press("publish", note="Again").status_code == 403


def test_corrected_gold_changes_only_the_draft(contest):
    contest.enter(Ash=18)
    contest.finish()
    dataset, gold = contest.challenge.datasets.get(), named(zipped({"test.csv": gold_table(flipped=[19])}))
    rescore = rescoring.upload_version(contest.organizer, dataset, "gold.zip", gold, timezone.now(), "One label")
    work()
    rescoring.apply_rescore(contest.organizer, rescore, timezone.now())
    work()
    assert contest.ranks() == THREE[:1]
    assert "score 0.9000 → 0.9500" in contest.publishing()
    contest.press("publish", note="One label was wrong.")
    assert contest.ranks() == [(1, "Ash", 0.95)]
    assert [contest.route(f"leaderboard/?edition={at}").json()["gold"] for at in (1, 2)] == [["test v1"], ["test v2"]]


def test_a_change_that_is_undone_leaves_no_draft(finished):
    for status, drafts in [(Team.Status.DISQUALIFIED, 1), (Team.Status.APPROVED, 0)]:
        set_team_status(finished.organizer, finished.teams["Ash"], status, timezone.now(), "An invented reason")
        work()
        assert Edition.objects.filter(number=None).count() == drafts


def test_by_hand_only_organizers_publish_and_only_the_draft_that_they_saw(site):
    contest = start_contest(site, BY_HAND)
    contest.enter(Ash=18, Beech=17, Cherry=6)
    assert "can still submit" in contest.press("publish").text
    contest.finish()
    assert contest.route().status_code == 403
    assert contest.press("publish", contest.lead("Ash")).status_code == 403
    seen = Edition.objects.get().build
    assert seen in contest.publishing()

    disqualify(contest, "Cherry")
    assert contest.press("publish", build=seen).status_code == 403
    work()
    assert contest.press("publish", build=seen).status_code == 409
    assert contest.press("publish", build=Edition.objects.get().build).status_code == 302
    assert contest.ranks() == THREE[:2]


def test_results_with_a_milestone_cannot_be_published_ahead_of_it(contest):
    contest.enter(Ash=18)
    contest.close()
    assert "move the task’s results milestone" in contest.press("publish").text
    assert contest.route().status_code == 403


def test_teams_can_be_shown_their_own_scores_which_closes_the_task_for_good(contest):
    contest.enter(Ash=18, Beech=17)
    assert contest.press("show-scores").status_code == 403
    contest.close()
    assert contest.press("show-scores").status_code == 302
    assert own_score(contest, "Beech") == 0.85
    own = client_of(contest.lead("Beech")).get(contest.url(f"tasks/main/runs/{contest.runs['Beech'].pk}/analysis/"))
    assert "0.8500" in own.text and "It ranks" not in own.text
    assert contest.route(user=contest.lead("Beech")).status_code == 403
    with pytest.raises(Refusal, match="scores"):
        contest.reload(('due = "start + 24h"', 'due = "start + 30h"'))


def test_publication_is_mailed_once_without_scores_and_then_costs_the_worker_little(
    finished, django_assert_num_queries
):
    finished.site.clock.shift(timedelta(minutes=5))
    work()
    with django_assert_num_queries(2):
        prepare_editions(timezone.now())
    sent = mails("are published")
    assert sorted(mail.to for mail in sent) == sorted(
        [finished.organizer.email, *(finished.lead(name).email for name in finished.teams)]
    )
    assert "/tasks/main/results/" in sent[0].body and "0.9" not in sent[0].body and "Ash" not in sent[0].body


def test_a_live_leaderboard_is_current_from_the_start_and_pinned_at_the_end(site):
    contest = start_contest(site, more='feedback = "live"')
    assert contest.ranks() == []
    for name, right in [("Beech", 17), ("Ash", 18)]:
        contest.send(name, right)
        work()
        assert name in contest.page().text
    assert contest.ranks() == THREE[:2]
    assert contest.page("bundle.zip").status_code == 403
    assert not mails("published") and contest.main.scores_shown_at is None
    contest.finish()
    assert contest.route().json()["edition"] == 1

    contest.reload(('due = "start + 24h"', 'due = "start + 200h"'))
    contest.send("Cherry", 6)
    work()
    assert contest.ranks() == THREE
    assert contest.ranks("?edition=1") == THREE[:2]


def test_a_crowded_live_leaderboard_ranks_everyone_and_tests_them_at_the_end(site, monkeypatch):
    monkeypatch.setattr("submissions.services.results.content.MOST_RUNS_LIVE", 2)
    monkeypatch.setattr("submissions.services.results.content.MOST_TEAMS_LIVE", 2)
    monkeypatch.setattr("submissions.services.results.content.LEADERS_WHEN_CROWDED", 2)
    monkeypatch.setattr("submissions.services.results.content.TOP_TEAMS", 2)
    contest = start_contest(site, more='feedback = "live"')
    contest.enter(Ash=18, Beech=17, Cherry=6)
    work()
    assert contest.ranks() == THREE
    assert "Ash ranks first." in contest.page().text
    assert "come with the final results" in contest.page("significance/").text
    assert contest.route("significance/").status_code == 200
    for page in ("runs/", "analysis/", "analysis/?run=3", "compare/"):
        assert contest.page(page, contest.organizer).status_code == 200
    assert client_of(contest.organizer).get(contest.runs["Cherry"].get_absolute_url() + "analysis/").status_code == 200
    contest.finish()
    assert "Beech cannot be told apart" in contest.page("significance/").text


def test_a_task_without_runs_has_empty_results_and_can_still_be_reopened(contest):
    contest.finish()
    assert contest.ranks() == []
    assert {contest.page(page).status_code for page in PAGES} == {200}
    contest.reload(('due = "start + 24h"', 'due = "start + 200h"'))
    contest.send("Ash", 18)
    work()
    assert contest.route().status_code == 403


def test_a_draft_that_cannot_be_built_is_reported_and_can_be_tried_again(contest):
    evaluations = contest.send("Ash", 18).evaluations
    counts = evaluations.get().counts
    evaluations.update(counts={})
    for minutes in range(4):
        contest.go("results", minutes=minutes)
        work()
    assert "The worker could not prepare it" in contest.publishing()
    assert mails("held up").count() == 1
    evaluations.update(counts=counts)
    contest.press("rebuild")
    work()
    assert contest.ranks() == THREE[:1]

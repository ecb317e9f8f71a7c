"""A task's scorer changes only as its gold does: rescore, inspect, and then apply or drop."""

import pytest
from django.utils import timezone

import scoring
from challenge.refusals import Invalid
from scoring.measures.outside import OutsideScore
from submissions.models import Edition, Rescore
from submissions.scorer import outcome_of
from submissions.services import scorer_pool
from submissions.services.outside_results import record_result
from tests.organizer import Admin
from tests.submissions.results.contest import NOTES, gold_label, gold_table, start_contest
from tests.submissions.results.test_imports import board, with_measure
from tests.world import named, work

BY_ACCURACY = [(1, "Ash", 0.75), (2, "Beech", 0.6)]
# The F1 of the class "yes" alone: Ash has 5 of 10 and no other, and Beech all 10 with 8 others.
BY_POSITIVE_CLASS = [(1, "Beech", round(20 / 28, 4)), (2, "Ash", round(10 / 15, 4))]


def labelled(label_of):
    return {"run.csv": "id,label\n" + "".join(f"record-{at:02},{label_of(at)}\n" for at in range(NOTES))}


@pytest.fixture
def published(site):
    def play():
        contest = start_contest(site)
        contest.send("Ash", labelled(lambda at: gold_label(at) if at < 10 else "no"))
        contest.send("Beech", labelled(lambda at: gold_label(at) if at < 4 else "yes"))
        contest.finish()
        return contest

    return site.once("a cautious and a bold team", play)


def scorer_form(contest):
    return f"tasks/{contest.main.pk}/scorer/"


def correction():
    return f"corrections/{Rescore.objects.first().pk}/"


def test_an_option_is_inspected_applied_and_published_as_a_new_edition(published):
    admin = Admin.of(published)
    assert "already scored in this way" in admin.refused(scorer_form(published))
    assert "nonsense" in admin.refused(scorer_form(published), rank_by="nonsense")
    admin.do(scorer_form(published), **{"option.only": "yes"})
    assert "Another scorer correction is open" in admin.refused(scorer_form(published), rank_by="mcc")
    work()
    assert "Beech 2 Up to 1 0.6000 0.7143" in admin.read(correction())
    assert published.main.options == {}

    admin.do(correction() + "apply/")
    work()
    assert published.main.options == {"only": ["yes"]}
    assert board(published) == BY_ACCURACY
    published.press("publish", note="Only the positive class counts.", build=Edition.objects.drafts().get().build)
    assert board(published) == BY_POSITIVE_CLASS
    assert board(published, "?edition=1") == BY_ACCURACY


def test_an_older_edition_keeps_the_measure_that_ranked_it(published):
    admin = Admin.of(published)
    before = published.everything_public(edition=1)
    admin.do(scorer_form(published), rank_by="mcc")
    work()
    admin.do(correction() + "apply/")
    assert published.main.rank_by == "mcc"
    assert "Rank by the first measure → mcc" in admin.read(correction())
    assert without_tokens(published.everything_public(edition=1)) == without_tokens(before)


def without_tokens(text):
    return [line for line in text.splitlines() if "csrf" not in line]


def test_a_dropped_correction_changes_nothing(published):
    admin = Admin.of(published)
    admin.do(scorer_form(published), mean_over="datasets")
    work()
    admin.do(correction() + "drop/")
    work()
    assert published.main.mean_over == ""
    assert not Edition.objects.drafts().exists()


def test_the_form_and_the_definition_file_point_to_the_correction(published):
    assert "Correct the scorer”" in Admin.of(published).refused(f"tasks/{published.main.pk}/", rank_by="mcc")
    with pytest.raises(Invalid, match="Correct the scorer"):
        published.reload(("secret_labels = true", 'secret_labels = true\nrank_by = "mcc"'))


def raise_version(monkeypatch):
    """Raise the format's version, and score in this process, which alone knows of that."""

    def score(data, name, path, **limits):
        gold = scoring.load_gold("labels", {"test": scoring.NamedFile("test.csv", named(gold_table().encode()))})
        with path.open("rb") as content:
            return outcome_of(gold.score(scoring.NamedFile(name, content)))

    labels = scoring.available_formats()["labels"]
    monkeypatch.setattr(labels, "version", labels.version + 1)
    monkeypatch.setattr(scorer_pool.SCORERS, "run", score)


def test_a_new_version_of_the_format_in_mid_task_opens_a_correction(contest, monkeypatch):
    admin = Admin.of(contest)
    contest.enter(Ash=18)
    raise_version(monkeypatch)
    assert "New version of the format" in admin.read()
    contest.enter(Beech=17)
    contest.finish()
    work()
    assert contest.page().status_code == 403
    assert "to inspect: its results wait" in admin.read()
    assert "cannot be ranked together" in contest.publishing()
    assert "Apply this correction" in admin.refused(correction() + "drop/")
    admin.do(correction() + "apply/")
    work()
    assert board(contest) == [(1, "Ash", 0.9), (2, "Beech", 0.85)]
    assert "Waiting for you" not in admin.read()


@pytest.mark.parametrize(("decision", "winner"), [("apply", "Beech"), ("drop", "Ash")])
def test_a_judges_new_version_is_used_only_once_it_is_applied(contest, decision, winner):
    def judge(team, version, score):
        scores = {"fluency": OutsideScore(score)}
        run = contest.runs[team]
        record_result(contest.organizer, run, scores, timezone.now(), source="judge", scorer_version=version)
        work()

    with_measure(contest, imported=False)
    contest.enter(Ash=18, Beech=17)
    judge("Ash", "1", 4)
    judge("Beech", "1", 3)
    judge("Ash", "2", 1)
    assert not Rescore.objects.exists()
    judge("Beech", "2", 2)
    work()
    admin = Admin.of(contest)
    assert "Beech 2 Up to 1 3.0000 2.0000" in admin.read(correction())
    admin.do(f"{correction()}{decision}/")
    contest.finish()
    assert board(contest)[0][1] == winner
    assert Rescore.objects.count() == 1

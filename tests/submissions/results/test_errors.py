"""The error viewer: who may open it, and what it draws."""

import html
import re

import pytest
from django.utils import timezone

from challenge.models import Challenge, Download, Role
from tests.submissions.results.contest import NOTE_TEXT, start_contest
from tests.world import client_of

TEXT = "Zoë 🙂👩‍👩‍👧 <b>smokes</b> daily.\r\nNothing here.\r\nCafé wine, no beer."


def span(number, kind, words):
    return f"T{number}\t{kind} {TEXT.index(words)} {TEXT.index(words) + len(words)}\t{words}\n"


def get(contest, user, rest, team="Ash"):
    return client_of(user).get(contest.url(f"tasks/main/runs/{contest.runs[team].pk}/{rest}"))


def marks(response):
    return [
        (status, html.unescape(text)) for status, text in re.findall(r'<mark class="(\w+)">(.*?)</mark>', response.text)
    ]


@pytest.fixture
def events(site):
    smoking = span(1, "Tobacco", "smokes")
    gold = (
        smoking
        + span(2, "Frequency", "daily")
        + span(3, "Alcohol", "wine")
        + "E1\tTobacco:T1 Frequency:T2\nE2\tAlcohol:T3\n"
    )
    files = {"hard.txt": TEXT, "hard.ann": gold, "easy.txt": TEXT, "easy.ann": smoking + "E1\tTobacco:T1\n"}
    files |= {"right.txt": TEXT, "right.ann": ""}
    contest = start_contest(site, format="brat-events", kind="ann", gold=files)
    contest.send("Ash", {"hard.ann": smoking + span(2, "Alcohol", "beer") + "E1\tTobacco:T1\nE2\tAlcohol:T2\n"})
    return contest


def test_marks_sit_on_their_words_after_accents_and_emoji(events):
    note = get(events, events.organizer, "errors/2/")
    assert marks(note) == [
        ("correct", "smokes"), ("missed", "daily"), ("correct", "smokes"), ("missed", "wine"), ("spurious", "beer"),
    ]  # fmt: skip
    assert "<b>" not in note.text and "Nothing here." in note.text
    assert note["Cache-Control"] == "private, no-store"
    assert events.challenge.audit.filter(action="errors viewed").count() == 1


def test_filters_choose_the_notes_and_the_marks(events):
    def listed(query):
        return re.findall(r'<a href="\d+/\?[^"]*">(\w+)</a>', get(events, events.organizer, f"errors/{query}").text)

    assert listed("") == ["hard", "easy"]
    assert listed("?kind=spurious") == ["hard"]
    assert listed("?label=Tobacco/Trigger/N/A") == ["easy"]
    assert marks(get(events, events.organizer, "errors/2/?kind=spurious")) == [("spurious", "beer")]
    assert marks(get(events, events.organizer, "errors/2/?kind=missed&label=Alcohol/Trigger/N/A")) == [
        ("missed", "wine")
    ]
    assert get(events, events.organizer, "errors/2/?label=nonsense").status_code == 400
    assert (
        get(events, events.organizer, "errors/4/").status_code
        == get(events, events.organizer, "errors/0/").status_code
        == 404
    )


def test_a_team_sees_its_own_errors_only_once_it_may_download_the_gold(finished):
    lead, unsigned = finished.lead("Ash"), finished.member(finished.teams["Ash"], "unsigned", signed=False)
    reviewer = finished.site.user("reviewer")
    finished.challenge.roles.create(user=reviewer, kind=Role.Kind.REVIEWER)

    def statuses(user):
        return {
            get(finished, user, rest).status_code for rest in ("errors/", "errors/20/", "errors/?download=hardest.csv")
        }

    assert "once you may download its gold" in get(finished, lead, "analysis/").text
    assert statuses(lead) == {403} and statuses(finished.organizer) == {200}
    assert not Download.objects.exists()

    finished.go("gold")
    assert statuses(lead) == {200}
    assert f"{NOTE_TEXT} 19" in get(finished, lead, "errors/20/").text
    assert Download.objects.get().user == lead
    assert statuses(unsigned) == statuses(finished.lead("Beech")) == statuses(reviewer) == {403}
    assert statuses(None) == {302}
    assert get(finished, finished.lead("Beech"), "analysis/").status_code == 403

    Challenge.objects.update(purged_at=timezone.now())
    assert statuses(finished.organizer) == {403}


def test_released_gold_does_not_open_a_blind_runs_errors_or_breakdown(site):
    contest = start_contest(site, ('results = "results"\n', ""))
    run = contest.send("Ash", 18)
    contest.go("gold")
    assert {get(contest, contest.lead("Ash"), rest).status_code for rest in ("analysis/", "errors/", "errors/1/")} == {
        403
    }
    assert contest.route(f"runs/{run.pk}/analysis/", contest.lead("Ash")).status_code == 403

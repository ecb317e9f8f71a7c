"""The error viewer: who may open it, and what it draws."""

import html
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from challenge.models import Challenge, Download, Role
from tests.submissions.results.contest import NOTE_TEXT, start_contest
from tests.world import client_of, work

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


def tags(response):
    return re.findall(r'<span class="tag (\w+)">([^<]*)', response.text)


def test_a_filter_keeps_the_true_class_in_sight_and_decides_the_counts(finished):
    # The last note is a "no", which the run calls "yes".
    note = get(finished, finished.organizer, "errors/20/?label=yes")
    counts = [("correct", "0 correct"), ("missed", "0 missed"), ("spurious", "1 spurious")]
    assert tags(note) == [*counts, ("missed", "no"), ("spurious", "yes")]
    note = get(finished, finished.organizer, "errors/20/?kind=missed")
    assert tags(note) == [("missed", "1 missed"), ("missed", "no"), ("spurious", "yes")]


def test_a_passage_is_a_figure_in_which_the_note_stays_text(events):
    response = get(events, events.organizer, "errors/2/passage.svg")
    texts = {text.text: text for text in ElementTree.fromstring(response.content).findall("{*}text")}
    assert "Zoë 🙂👩‍👩‍👧 <b>smokes</b> daily." in texts and "Café wine, no beer." not in texts
    assert "✗ Frequency" in texts and response["Cache-Control"] == "private, no-store"

    route = f"runs/{events.runs['Ash'].pk}/errors/2/passage.svg"
    response = events.route(f"{route}?at={TEXT.index('wine')}&kind=spurious", events.organizer)
    figure = ElementTree.fromstring(response.content)
    line = next(text for text in figure.findall("{*}text") if text.text == "Café wine, no beer.")
    cell = float(line.get("textLength")) / len(line.text)
    (bar,) = figure.findall("{*}line")
    assert [round((float(bar.get(end)) - float(line.get("x"))) / cell) for end in ("x1", "x2")] == [14, 18]
    assert response["Content-Disposition"].endswith('-spurious.svg"')
    assert events.route(f"{route}?at={TEXT.index('thing')}", events.organizer).status_code == 404
    gold_alone = events.route(f"{route}?side=gold", events.organizer).text
    assert ">Frequency<" in gold_alone and "✗" not in gold_alone and "Ash" not in gold_alone
    assert events.route(f"{route}?at=x", events.organizer).status_code == 400
    assert events.route(route, events.lead("Ash")).status_code == 403


def test_a_note_stays_small_whatever_the_run_put_in_it(events):
    strays = "".join(f"T{at}\tStray{at} 0 3\tZoë\nE{at}\tStray{at}:T{at}\n" for at in range(1, 1501))
    events.send("Beech", {"hard.ann": strays})
    note = get(events, events.organizer, "errors/2/", team="Beech")
    assert "1,200 more spurious items are not drawn" in note.text and len(note.content) < 300_000
    assert "Tobacco Trigger</option>" in note.text


def test_the_hardest_cases_are_the_items_that_every_top_team_missed(events, settings):
    daily = span(1, "Tobacco", "smokes") + span(2, "Frequency", "daily") + "E1\tTobacco:T1 Frequency:T2\n"
    events.send("Beech", {"hard.ann": daily + span(3, "Drug", "wine") + "E2\tDrug:T3\n"})
    assert events.route("hardest-cases/", events.organizer).json()["code"] == "not_ranked"
    events.close()

    def cases(query=""):
        by_label, listed = events.route(f"hardest-cases/{query}", events.organizer).json()["tables"]
        assert sum(row[1] for row in by_label["rows"]) == len(listed["rows"])
        return [
            (note, label, re.search(r"\[.*]", text)[0], instead) for note, label, text, instead, *_ in listed["rows"]
        ]

    expected = [
        ("easy", "Tobacco Trigger", "[smokes]", None),
        ("hard", "Alcohol Trigger", "[wine]", "Drug Trigger (1)"),
    ]
    assert cases() == expected
    page = client_of(events.organizer).get(events.url("tasks/main/hardest-cases/"))
    assert "2 of 4 gold items were missed by all 2 teams" in page.text and "<b>" not in page.text
    assert events.challenge.audit.filter(action="errors viewed").count() == 2
    assert events.route("hardest-cases.csv", events.lead("Ash")).status_code == 403

    settings.LARGE_DATASET_BYTES = 10
    assert events.route("hardest-cases/", events.organizer).json()["code"] == "preparing"
    work()
    assert cases() == expected
    Challenge.objects.update(purged_at=timezone.now())
    assert events.route("hardest-cases/", events.organizer).status_code == 403


def test_a_large_runs_counts_are_read_once(finished, settings):
    settings.LARGE_DATASET_BYTES = 10
    get(finished, finished.organizer, "errors/")
    with CaptureQueriesContext(connection) as queries:
        assert f"{NOTE_TEXT} 19" in get(finished, finished.organizer, "errors/20/").text
    assert not any('evaluation"."counts"' in query["sql"] for query in queries)

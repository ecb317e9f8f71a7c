"""Results on one dataset or slice, and which slices may be shown."""

import csv
import io

import pytest

import scoring
from submissions.policy.subsets import public_subsets
from tests.submissions.results.contest import NOTE_TEXT, NOTES, gold_label, start_contest
from tests.submissions.results.test_analysis import tables_of

pytestmark = pytest.mark.one_database

DECLARATION = (
    'path = "data/test"\n',
    'path = "data/test"\nid_column = "id"\ninput_columns = ["text"]\n'
    'answer_columns = ["label"]\nslice_columns = ["lang", "ward"]\n',
)
LATER_TASK = '\n[tasks.later]\nformat = "labels"\ndatasets = ["test"]\nopens = "start"\ndue = "gold"\n'


def run_with(wrong):
    rows = "".join(f"record-{at:02},{gold_label(at + (at in wrong))}\n" for at in range(NOTES))
    return {"run.csv": f"id,label\n{rows}"}


def play(site, more=""):
    """The first ten notes are English and the rest German. Each is on a ward of its own."""
    rows = [
        f"record-{at:02},{NOTE_TEXT} {at},{gold_label(at)},{'de' if at > 9 else 'en'},w{at}\n" for at in range(NOTES)
    ]
    contest = start_contest(
        site, DECLARATION, more=more, gold={"test.csv": "id,text,label,lang,ward\n" + "".join(rows)}
    )
    contest.send("Ash", run_with(wrong={10, 12}))
    contest.send("Beech", run_with(wrong={0, 1, 2}))
    contest.finish()
    return contest


@pytest.fixture
def sliced(site):
    return site.once("sliced contest", lambda: play(site))


def test_a_filtered_leaderboard_ranks_on_the_slice_and_says_that_it_is_not_official(sliced):
    assert sliced.ranks() == [(1, "Ash", 0.9), (2, "Beech", 0.85)]
    assert sliced.ranks("?slice=lang:de") == [(1, "Beech", 1), (2, "Ash", 0.8)]
    whole = sliced.route().json()
    assert whole["official"] and whole["filters"] == [{"slice": "lang:de"}, {"slice": "lang:en"}]
    assert sliced.route("leaderboard/?slice=lang:de").json()["official"] is False

    assert "not the official ranking" not in sliced.page().text
    assert "not the official ranking" in sliced.page("?slice=lang:de").text
    assert "not the official ranking" in sliced.route("results.tex?slice=lang:de").text
    download = sliced.route("results.csv?slice=lang:de")
    assert "unofficial-lang-de" in download["Content-Disposition"]
    first = next(csv.DictReader(io.StringIO(download.text)))
    assert (first["team"], first["rank"], first["official_rank"]) == ("Beech", "1", "2")


def test_breakdowns_and_confusions_count_only_the_slice(sliced):
    pooled = tables_of(sliced.route("tables/?view=analysis&slice=lang:de"))
    assert [pooled["class"][-1][name] for name in ("gold", "correct")] == [20, 18]
    assert [(row["gold"], row["no"], row["yes"]) for row in pooled["confusion"][:2]] == [("no", 10, 0), ("yes", 2, 8)]
    own = tables_of(sliced.route(f"runs/{sliced.runs['Beech'].pk}/analysis/?slice=lang:en", sliced.lead("Beech")))
    assert own["class"][-1]["f1"] == 0.7
    figure = tables_of(sliced.route("tables/?view=figures&slice=lang:de"))["f1-by-class"]
    assert [(row["label"], row["main_gold"]) for row in figure] == [("no", 5), ("yes", 5)]


def test_a_filtered_page_is_cached_for_visitors(sliced, django_assert_max_num_queries):
    first = sliced.page("analysis/?slice=lang:de").text
    assert first != sliced.page("analysis/?slice=lang:en").text
    with django_assert_max_num_queries(1):
        assert sliced.page("analysis/?slice=lang:de").text == first


def test_a_bad_filter_is_refused_with_the_choices_and_a_withheld_slice_like_an_unknown_one(sliced):
    refusals = {
        "leaderboard/?slice=de": "Give COLUMN:VALUE, from: lang:de, lang:en",
        "tables/?view=analysis&dataset=other": "cannot be split by dataset",
        "tables/?view=analysis&slice=lang:de&top=11": "at most 10 teams",
        "tables/?view=runs&slice=lang:de": "Only the leaderboard",
        "significance/?slice=lang:de": "Only the leaderboard",
    }
    for route, words in refusals.items():
        response = sliced.route(route)
        assert response.status_code == 400 and words in response.json()["detail"], route
    withheld = sliced.page("?slice=ward:w7")
    assert withheld.status_code == 400
    assert withheld.text.replace("w7", "w99") == sliced.page("?slice=ward:w99").text


def test_the_bundle_tells_no_documents_slice(sliced):
    assert '"slices"' not in sliced.everything_public()


def test_filters_wait_for_another_task_on_the_same_dataset(site):
    contest = play(site, LATER_TASK)
    for route in ["leaderboard/?slice=lang:de", "tables/?view=analysis&slice=lang:de"]:
        assert contest.route(route).json()["code"] == "held"
        assert contest.route(route, contest.organizer).status_code == 200
    own = contest.route(f"runs/{contest.runs['Ash'].pk}/analysis/?slice=lang:de", contest.lead("Ash"))
    assert own.status_code == 403
    assert "lang:de" not in contest.page().text
    contest.go("gold")
    assert contest.route("leaderboard/?slice=lang:de").status_code == 200


def shown(gold, datasets=None, **slices):
    """The subsets of documents with these gold labels. Each argument has a letter for each document."""
    names = [str(number) for number in range(len(gold))]
    cells = {"exact": [["xy".index(label), 1, 0, 0] for label in gold]}
    datasets = list(datasets or "t" * len(gold))
    counts = scoring.Counts("labels|v1", "micro", names, datasets, ["x", "y"], [], ["label"], cells, None, [])
    evidence = scoring.Evidence.of_counts(counts)
    evidence.slices.update({column: list(values) for column, values in slices.items()})
    return [subset.dataset + subset.value for subset in public_subsets(evidence)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"lang": "aaaaaabbbbbb"}, ["a", "b"]),
        # The whole less a and b would be the one document in c.
        ({"lang": "aaaaaabbbbbc"}, ["a"]),
        ({"lang": "aaaaaaaaaaab"}, []),
        # Every document in a has the same label.
        ({"lang": "abababababab"}, []),
        # p is a with one more document.
        ({"lang": "aaaaaabbbbbb", "ward": "pppppppqqqqq"}, ["p", "q"]),
        # a is dataset s with one more document.
        ({"lang": "aaaaaaabbbbb", "datasets": "sssssstttttt"}, ["s", "t", "sa"]),
    ],
)
def test_no_slice_gives_a_documents_gold_away_alone_or_by_subtraction(arguments, expected):
    assert shown("xy" * 6, **arguments) == expected

"""The majority vote of several runs."""

import pytest

import scoring
from scoring.contract import zipped
from scoring.formats import task_formats

VOTING = [name for name in task_formats() if scoring.get_format(name).voting]


def vote(format, gold, *runs, **options):
    return scoring.load_gold(format, zipped(gold), options).score_vote([zipped(run) for run in runs])


def table(*labels):
    return {"t.csv": "id,label\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels) if label)}


@pytest.mark.parametrize("name", VOTING)
def test_two_of_three_runs_decide(name):
    sample = scoring.get_format(name).sample
    assert vote(name, sample.gold, sample.run, sample.gold, sample.gold).overall.f1 == 1
    outvoted = vote(name, sample.gold, sample.gold, sample.run, sample.run).overall
    assert (outvoted.gold, outvoted.predicted, outvoted.correct) == sample.counts


def test_a_document_gets_its_commonest_label_and_the_best_run_breaks_a_tie():
    runs = table("a", "x", "", ""), table("x", "b", "c", ""), table("y", "b", "", "")
    overall = vote("labels", table(*"abcd"), *runs).overall
    assert (overall.gold, overall.predicted, overall.correct) == (4, 3, 3)


def test_each_of_several_labels_needs_more_than_half_of_the_runs():
    runs = table("a;b;x"), table("a;b;x"), table("a;b"), table("a;y")
    assert vote("labels", table("a;b"), *runs, multi=True).overall.f1 == 1


def test_a_format_without_a_vote_says_so():
    sample = scoring.get_format("numbers").sample
    with pytest.raises(scoring.UsageError, match="cannot be combined"):
        vote("numbers", sample.gold, sample.run, sample.run, sample.run)


def test_each_argument_of_an_event_needs_its_own_majority():
    spans = "T1\tDrug 0 4\tgave\nT2\tWhat 5 8\ttea\nT3\tWhen 9 12\tnow\nT4\tWhom 13 16\thim\n"

    def event(arguments):
        return {"a.txt": "gave tea now him", "a.ann": f"{spans}E1\tDrug:T1 {arguments}\n"}

    runs = event("What:T2 Whom:T4"), event("What:T2 When:T3"), event("When:T3")
    overall = vote("brat-events", event("What:T2 When:T3"), *runs).overall
    assert (overall.gold, overall.predicted, overall.correct) == (3, 3, 3)

import json

import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import BRAT, I2B2, files_of, totals


@pytest.fixture(scope="module")
def gold():
    parts = {"train": "00[0-3]*", "dev": "00[45]*"}
    return scoring.load_gold("brat-events", {name: zipped(files_of(BRAT / "gold", p)) for name, p in parts.items()})


@pytest.fixture(scope="module")
def runs(gold):
    return [gold.score(BRAT / name).counts for name in ("strong", "weak")]


def rows(runs, name):
    (table,) = [table for table in scoring.breakdowns(runs) if table.name == name]
    return {row.keys: row for row in table.rows}


def test_every_table_of_several_runs_sums_to_its_overall_row(runs):
    tables = scoring.breakdowns(runs)
    assert [table.name for table in tables] == ["role", "event", "subtype", "density", "label", "dataset"]
    for table in tables:
        assert tuple(table.as_frame()[["gold", "predicted", "correct"]].sum()) == totals(table.overall.metrics)
        assert totals(table.overall.metrics) == (694 + 694, 655 + 488, 589 + 273)
        assert json.loads(json.dumps(table.as_dict()))["overall"]["gold"] == 1388


def test_events_by_role_with_the_gold_counted_once(runs):
    table = rows(runs[1], "event")
    assert [keys[1] for keys in table][:3] == ["trigger", "labelled argument", "span-only argument"]
    assert totals(table["Alcohol", "trigger"].metrics) == (37, 42, 25)
    assert totals(table["Alcohol", "labelled argument"].metrics) == (37, 27, 8)
    both = rows(runs, "event")["Alcohol", "span-only argument"]
    assert (both.units, both.units_per_document) == (37, 37 / 60)


def test_density_splits_the_notes_by_their_gold_events(runs):
    events = [text.count("\tAlcohol:") for text in files_of(BRAT / "gold", "*.ann").values()]
    table = rows(runs, "density")
    assert [table["Alcohol", density].documents for density in ("0", "1", "2", "3+")] == [
        *map(events.count, (0, 1, 2)),
        sum(number >= 3 for number in events),
    ]


def test_subtypes_and_datasets(runs):
    assert totals(rows(runs[1], "subtype")["LivingStatus", "TypeLiving", "homeless"].metrics) == (7, 7, 4)
    assert {keys: row.documents for keys, row in rows(runs, "dataset").items()} == {("dev",): 20, ("train",): 40}


def test_i2b2_groups_and_inexact_types():
    relations, concepts = (
        scoring.score(f"i2b2-{task}", I2B2 / "gold", I2B2 / "run").counts for task in ("relations", "concepts")
    )
    assert {keys[0]: totals(row.metrics) for keys, row in rows(relations, "group").items()} == {
        "treatment–problem": (44, 42, 30),
        "test–problem": (50, 44, 37),
        "problem–problem": (48, 44, 39),
    }
    assert totals(rows(concepts, "type-inexact")["test",].metrics) == (122, 117, 106)


def test_confusions_are_the_right_span_with_the_wrong_label(runs):
    counts = scoring.score("i2b2-concepts", I2B2 / "gold", I2B2 / "run").counts
    frame = scoring.confusion([counts, counts]).as_frame()
    assert frame.iloc[:3, :3].sum().sum() == 2 * counts.overall("exact-untyped").correct
    assert (frame.loc["test", "test"], frame.loc["test"].sum(), frame["test"].sum()) == (144, 244, 234)
    assert scoring.confusion(runs) is None


def test_the_labels_behind_a_difference_add_up_to_it(runs):
    differences = scoring.label_differences(*runs)
    assert sum(each.contribution for each in differences) == pytest.approx(runs[0].overall().f1 - runs[1].overall().f1)


def test_the_hardest_document_shows_as_many_errors_as_were_counted(gold, runs):
    (name, metrics), *others = scoring.hardest_documents(runs[1])
    assert metrics.errors == max(each.errors for each in runs[1].by_document().values()) >= others[0][1].errors
    alignment = gold.align(BRAT / "weak", name)
    marks = {mark.id: mark for event in alignment.gold + alignment.predicted for mark in (event, *event.arguments)}
    assert sum(mark.status != "correct" for mark in marks.values()) == metrics.errors
    assert all(marks[mark.partner].partner == mark.id for mark in marks.values() if mark.status == "correct")


@pytest.mark.parametrize("note", ["Zoë 🙂\nsmokes", "\ufeffZoë 🙂\r\nsmokes"])
def test_marks_stand_on_their_words_after_accents_and_emoji(note):
    source = zipped({"a.txt": note, "a.ann": "T1\tTobacco 6 12\tsmokes"})
    alignment = scoring.load_gold("brat-entities", source).align(source, "a")
    assert alignment.text[alignment.gold[0].start : alignment.gold[0].end] == "smokes"


def test_stored_counts_hold_no_text_and_survive_reordered_keys():
    counts = scoring.score("i2b2-concepts", I2B2 / "gold", I2B2 / "run").counts
    stored = json.dumps(counts.to_json(), sort_keys=True)
    assert "fever" not in stored
    restored = scoring.Counts.from_json(json.loads(stored))
    assert (restored, restored.criteria) == (counts, counts.criteria)
    assert "record" not in json.dumps(counts.without_names().to_json())

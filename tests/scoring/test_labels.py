import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

GOLD = 'id,text,label\n01,"Smokes,\n""a lot""",smoker\n02,Never.,non_smoker\nA3,Quit.,past\n1,Lights up.,smoker\n'
RUN = "id,label\n01,smoker\n02,non_smoker\nA3,smoker\n1,smoker\n"
ROWS = RUN.splitlines()[1:]


def labels(run, **options):
    return score("labels", {"test.csv": GOLD}, {"predictions.csv": run}, **options)


@given(st.lists(st.tuples(*[st.sampled_from("abcde")] * 2), min_size=1), st.sampled_from(["micro", "macro"]))
def test_metrics_equal_scikit_learn(pairs, average):
    sides = list(zip(*pairs, strict=True))
    gold, run = ({"t.csv": "id,label\n" + "".join(f"{at},{word}\n" for at, word in enumerate(side))} for side in sides)
    overall = score("labels", gold, run, average=average).overall
    theirs = precision_recall_fscore_support(*sides, average=average, zero_division=0)[:3]
    assert (overall.precision, overall.recall, overall.f1) == pytest.approx(theirs)


@pytest.mark.parametrize(
    "run",
    [
        *(RUN.replace(",", separator) for separator in ("\t", ";", "|", " ", " , ")),
        RUN.upper(),
        RUN.lower(),
        RUN.replace("_", " "),
        RUN.replace("A3,smoker", "A3,Ｓｍｏｋｅｒ."),
        RUN.replace("\n", "\n,\n\n"),
        RUN.replace("\n", ",,\r\n").encode("utf-8-sig"),
        RUN.replace("id,label", "Document ID,Prediction"),
        "My system, run 2\n\n" + RUN,
        "sep=;\n" + RUN.replace(",", ";"),
        f"```csv\n{RUN}```\n",
        "\n".join(ROWS),
        "\n".join(["id,label", *ROWS[::-1]]),
        "\n".join(["id,label", *ROWS[:2], "id,label", *ROWS[2:]]),
        "\n".join(",".join(row.split(",")[::-1]) for row in RUN.splitlines()),
        "\n".join(",".join(f'"{cell}" ' for cell in row.split(",")) for row in RUN.splitlines()),
        "\n".join(["\tid\tlabel", *(f"{at}\t" + row.replace(",", "\t") for at, row in enumerate(ROWS))]),
    ],
)
def test_untidy_tables(run):
    result = labels(run)
    assert (result.counts, result.problems) == (labels(RUN).counts, [])
    assert totals(result.overall) == (4, 4, 3)


def test_the_order_of_the_gold_changes_nothing():
    gold = ["1,Yes", "2,yes", "3,yes", "4,no"]
    one, other = ({"t.csv": "\n".join(["id,label", *rows])} for rows in (gold, gold[::-1]))
    assert score("labels", one, one).counts == score("labels", other, one).counts
    assert score("labels", one, one).counts.labels == ["Yes", "no", "yes"]


@pytest.mark.parametrize(
    ("run", "kind", "line"),
    [
        (RUN + "02,past\n", "conflicting-id", 6),
        (RUN.replace("02,", "2,"), "altered-id", 3),
        (RUN.replace("non_smoker", ""), "missing-label", 3),
        (RUN.replace("02,", ","), "unreadable-line", 3),
        (RUN.replace("non_smoker", "non,smoker"), "unreadable-line", 3),
        (RUN.replace("non_smoker", '"non_smoker'), "unreadable-line", 3),
        (RUN.replace("non_smoker", "nonsmoker"), "unknown-label", 3),
        (RUN.replace("label", "text"), "missing-column", 1),
        (RUN.replace("label", "label,prediction"), "ambiguous-column", 1),
        ("id,label\nx,smoker\n", "no-match", None),
    ],
)
def test_faults_are_errors_at_their_line(run, kind, line):
    (problem,) = errors("labels", {"test.csv": GOLD}, {"run.csv": run}, classes=["smoker", "non_smoker", "past"])
    assert (problem.kind, problem.line) == (kind, line)


def test_missing_and_unknown_rows_are_warnings():
    result = labels(RUN.replace("02,", "B7,"))
    assert (totals(result.overall), kinds(result.problems)) == ((4, 3, 2), ["unknown-documents", "missing-documents"])


def test_accents_are_one_label_however_they_are_encoded():
    result = score("labels", {"t.csv": "id,label\na,cafe\u0301"}, {"t.csv": "id,label\na,caf\xe9"})
    assert (result.counts.labels, result.overall.f1) == (["caf\xe9"], 1)


def test_numbers_that_pandas_wrote_as_floats():
    assert score("labels", {"t.csv": "id,label\na,1\nb,0"}, {"t.csv": "id,label\na,1.0\nb,0.0"}).overall.f1 == 1


def test_texts_with_tabs_need_no_quoting():
    gold = {"t.tsv": 'id\ttext\tlabel\na\t"Never," she said.\tno\nb\t"Daily\tyes\n'}
    assert totals(score("labels", gold, gold).overall) == (2, 2, 2)


@pytest.mark.parametrize("name", ["test.csv", "test.txt"])
def test_a_text_release_gives_nothing_away(name):
    gold = "Smokers first\nlabel,id,why,text\nyes,b,cough,Smokes.\nyes,c,cough,Vapes.\nno,a,clear,Never.\n"
    release = dict(scoring.release_files(zipped({name: gold}), ["txt"]))
    assert release == {name: b"id,text\na,Never.\nb,Smokes.\nc,Vapes.\n"}
    assert scoring.validate("labels", zipped(release), zipped({"run.csv": gold})).documents == 3


def test_a_table_about_notes_in_files_of_their_own():
    source = zipped({"a.txt": "Smokes.", "b.txt": "Never.", "labels.csv": "id,label\na,yes\nb,no\n"})
    described = scoring.describe_dataset(source)
    assert [(each.name, each.kinds) for each in described.documents] == [(name, {"txt", "labels"}) for name in "ab"]
    release = dict(scoring.release_files(source, ["txt"]))
    assert release == {"a.txt": b"Smokes.", "b.txt": b"Never.", "labels.csv": b"id\na\nb\n"}
    assert scoring.validate("labels", zipped(release), source).documents == 2


def test_several_datasets_are_answered_by_folder_or_file_name():
    gold = scoring.load_gold("labels", {"dev": zipped({"gold.csv": GOLD}), "test": zipped({"gold.csv": GOLD})})
    for run in ({"dev/out.csv": RUN, "test/out.csv": GOLD}, {"dev.csv": RUN, "test.csv": GOLD}):
        assert totals(gold.score(zipped(run)).overall) == (8, 8, 7)
    with pytest.raises(scoring.InputError, match="could be for any of: dev/gold, test/gold"):
        gold.score(zipped({"out.csv": RUN}))


def test_a_table_far_larger_than_the_test_set_is_refused_unread():
    limits = scoring.Limits(annotations_per_document=10)
    assert kinds(errors("labels", {"t.csv": GOLD}, {"t.csv": RUN * 50_000}, limits=limits)) == ["too-large"]


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_counts_without_names_hide_which_document_has_which_label_and_keep_every_p(average):
    def table(words):
        return {"t.csv": "id,label\n" + "".join(f"{at:02},{word}\n" for at, word in enumerate(words))}

    runs = {
        run: score("labels", table("bacbacba"), table(run), average=average).counts for run in ("bacbacaa", "bbccacbd")
    }
    nameless = {run: counts.without_names() for run, counts in runs.items()}
    for counts in nameless.values():
        assert "".join(counts.labels[label] for _, label, gold, _, _ in counts.rows() if gold) == "aaabbbcc"
    assert scoring.compare_counts(nameless, repetitions=500) == scoring.compare_counts(runs, repetitions=500)

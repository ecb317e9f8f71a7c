import gzip
import io
import tarfile
from functools import cache
from math import isfinite

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import kinds, score, totals

NOTE = "a b c d e f g h\n"
TOKENS = st.tuples(st.integers(0, 5), st.integers(0, 2)).map(lambda pair: (pair[0], pair[0] + pair[1]))
ITEMS = st.lists(st.tuples(st.booleans(), TOKENS, TOKENS, st.booleans()), max_size=5)


def brat(items):
    return "".join(
        f"T{n}0\t{'Drug' if kind else 'Tobacco'} {2 * a} {2 * b + 1}\nT{n}1\tStatus {2 * c} {2 * d + 1}\n"
        f"E{n}\tEvent:T{n}0 Status:T{n}1\nA{n}\tValue T{n}1 {'past' if value else 'none'}\n"
        f"R{n}\tHas Arg1:T{n}0 Arg2:T{n}1\n"
        for n, (kind, (a, b), (c, d), value) in enumerate(items, 1)
    )


def i2b2(template, one, other):
    return lambda items: "".join(template.format(one if kind else other, *a, *b) + "\n" for kind, a, b, _ in items)


WRITERS = {
    "brat-events": brat,
    "brat-entities": brat,
    "brat-relations": brat,
    "i2b2-concepts": i2b2('c="" 1:{1} 1:{2}||t="{0}"', "test", "problem"),
    "i2b2-assertions": i2b2('c="" 1:{1} 1:{2}||t="problem"||a="{0}"', "absent", "present"),
    "i2b2-relations": i2b2('c="" 1:{1} 1:{2}||r="{0}"||c="" 1:{3} 1:{4}', "PIP", "TrAP"),
}
EVENT_OPTIONS = st.fixed_dictionaries(
    {option.name: st.sampled_from(option.choices) for option in scoring.get_format("brat-events").accepts[:3]}
)


def scored(format, documents, options):
    kind, write = scoring.get_format(format).run_kind, WRITERS[format]
    gold, run = ({f"{at}.{kind}": write(sides[side]) for at, sides in enumerate(documents)} for side in (0, 1))
    texts = {f"{at}.txt": NOTE for at in range(len(documents))}
    return score(format, gold | texts, run, **(options if format == "brat-events" else {})).counts


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=30)
@given(ITEMS.filter(bool), EVENT_OPTIONS)
def test_gold_against_itself_is_perfect(format, items, options):
    counts = scored(format, [(items, items)], options)
    assert {counts.overall(criterion).f1 for criterion in counts.criteria} == {1}


@pytest.mark.parametrize("format", WRITERS)
@settings(max_examples=30)
@given(st.lists(st.tuples(ITEMS.filter(bool), ITEMS), min_size=2, max_size=3), EVENT_OPTIONS)
def test_counts_are_bounded_and_add_over_documents(format, documents, options):
    together = scored(format, documents, options)
    apart = [scored(format, [document], options) for document in documents]
    for criterion in together.criteria:
        assert all(correct <= min(gold, predicted) for *_, gold, predicted, correct in together.rows(criterion))
        assert list(together.by_document(criterion).values()) == [counts.overall(criterion) for counts in apart]
        sums = map(sum, zip(*(totals(counts.overall(criterion)) for counts in apart), strict=True))
        assert totals(together.overall(criterion)) == tuple(sums)


@cache
def loaded(format):
    gold = zipped(scoring.get_format(format).sample.gold)
    return scoring.load_texts(format, gold), scoring.load_gold(format, gold)


def spliced(original):
    """Any bytes, alone or in place of a part of a sound file."""
    pieces = st.binary(max_size=6) | st.sampled_from([b'"', b"\t", b"\n", b"\r", b":", b";", b"9" * 5000, b"\xd9\xa3"])
    splice = st.tuples(st.integers(0, len(original)), st.integers(0, 6), pieces)
    return st.binary() | splice.map(lambda cut: original[: cut[0]] + cut[2] + original[cut[0] + cut[1] :])


def is_on_scale(value, measure):
    """Only a correlation may be undefined, as it is for a constant run."""
    if value is None:
        return measure.name in ("pearson", "spearman")
    lowest, highest = measure.scale
    return isfinite(value) and lowest <= value and (highest is None or value <= highest)


@pytest.mark.parametrize("format", scoring.available_formats())
@given(st.data())
def test_any_bytes_in_a_run_give_a_score_or_located_errors(format, data):
    texts, gold = loaded(format)
    ((name, content),) = gold.format.sample.run.items()
    run = zipped({name: data.draw(spliced(content.encode()))})
    check = texts.check(run)
    assert all(problem.file == name for problem in check.problems if problem.severity == "error" and problem.line)
    if check.ok:
        result = gold.score(run)
        if gold.format.criteria:
            assert 0 <= result.overall.f1 <= 1
        for measure in result.evidence.measures:
            assert is_on_scale(result.scores[measure.name], measure), measure
        assert gold.align(run, gold.documents[0]).document == gold.documents[0]
    else:
        assert check.problems[0].file == name
        with pytest.raises(scoring.InputError):
            gold.score(run)


@pytest.mark.parametrize("format", scoring.available_formats())
@settings(max_examples=40)
@given(st.data())
def test_any_bytes_in_a_dataset_give_a_description(format, data):
    files = dict(scoring.get_format(format).sample.gold)
    if scoring.get_format(format).scheme_file:
        files["annotation.conf"] = (
            "[entities]\nDrug\n[events]\n<A>=Drug\nUse What?:<A>\n[attributes]\nV Arg:Drug, Value:a"
        )
    name = data.draw(st.sampled_from(sorted(files)))
    source = zipped(files | {name: data.draw(spliced(files[name].encode()))})
    description = scoring.describe_dataset(source)
    assert description.documents or not description.ok
    try:
        gold = scoring.load_gold(format, source)
    except scoring.InputError as error:
        assert error.problems[0].file
        return
    assert_perfect(format, gold.score_itself())
    try:
        release = dict(scoring.release_files(source, ["txt"]))
    except scoring.InputError as error:
        assert kinds(problem for problem in error.problems if problem.severity == "error") == ["no-text"]
        assert not any(document.identity for document in description.documents)
        return
    assert not scoring.describe_dataset(zipped(release)).kinds - {"txt"}


def assert_perfect(format, itself):
    if format == "numbers":
        assert (itself.scores["mae"], itself.scores["spearman"]) == pytest.approx((0, 1))
    elif format == "texts":
        assert (itself.scores["exact-match"], itself.scores["chrf"]) == pytest.approx((1, 100))
    elif format == "rankings":
        # A query without a relevant document scores 0.
        assert set(itself.evidence.document_scores("map").values()) <= {0, 1}
        assert itself.score > 0 or "no-annotations" in kinds(itself.problems)
    else:
        assert itself.overall.gold == itself.overall.correct


def archives():
    content = scoring.get_format("brat-events").sample.run["note.ann"].encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo("nöte/note.ann")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    tar = buffer.getvalue()[:2048]
    return [zipped({"nöte/note.ann": content}).file.getvalue(), tar, gzip.compress(tar, mtime=0)]


@settings(max_examples=300)
@given(st.sampled_from(archives()), st.data())
def test_a_damaged_archive_is_read_or_refused(archive, data):
    damaged = bytearray(archive)
    for at, byte in data.draw(st.lists(st.tuples(st.integers(0, len(archive) - 1), st.integers(0, 255)), max_size=4)):
        damaged[at] = byte
    check = loaded("brat-events")[0].check(scoring.NamedFile("run.zip", io.BytesIO(damaged)))
    assert check.documents == 1 or (not check.ok and check.problems[0].file)

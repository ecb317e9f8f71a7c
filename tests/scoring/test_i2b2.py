import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

NOTE = 'Had severe chest pain today .\n  Felt a " funny " || beat .\n'
PAIN = 'c="chest pain" 1:2 1:3||t="problem"\n'
GOLD = {"r.txt": NOTE, "r.con": PAIN}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ('c="pain" 1:3||t="problem"', "unreadable-line"),
        ('c="pain" 1:3 1:3||t="problem"||a="present"', "wrong-task"),
        ('c="pain" 1:3 1:2||t="problem"', "reversed-span"),
        ('c="pain" 9:3 9:3||t="problem"', "span-outside-note"),
        ('c="pain" 0:3 0:3||t="problem"', "span-outside-note"),
        ('c="pain" 1:3 1:3||t="problems"', "unknown-label"),
        (PAIN.strip() * 2, "unreadable-line"),
    ],
)
def test_a_faulty_line_is_an_error_there(line, kind):
    (problem,) = errors("i2b2-concepts", GOLD, {"r.con": PAIN + line})
    assert (problem.kind, problem.file, problem.line) == (kind, "r.con", 2)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('c="a " funny " || beat" 2:1 2:6||t="problem"', []),
        ('c="a " funny " || beat" 2:2 2:7||t="problem"', []),
        ('c="today . felt" 1:4 2:0||t="problem"', []),
        ('c="today" 1:4 1:9||t="problem"', ["token-past-line"]),
        ('c="yesterday" 1:4 1:4||t="problem"', ["text-differs"]),
    ],
)
def test_lines_that_are_scored(line, expected):
    result = score("i2b2-concepts", GOLD, {"r.con": PAIN + line})
    assert (totals(result.overall), kinds(result.problems)) == ((1, 2, 1), expected)


def test_tokens_counted_from_one_are_explained():
    run = 'c="chest pain" 1:3 1:4||t="problem"\nc="severe" 1:2 1:2||t="problem"'
    assert "Count tokens from 0" in score("i2b2-concepts", GOLD, {"r.con": run}).problems[-1].message


def test_a_prediction_that_starts_early_and_ends_inside_is_inexactly_right():
    result = score("i2b2-concepts", GOLD, {"r.con": 'c="severe chest" 1:1 1:2||t="problem"'})
    assert {name: metrics.correct for name, metrics in result.secondary.items()} == {
        "inexact": 1,
        "exact-untyped": 0,
        "inexact-untyped": 1,
    }


def test_the_original_folder_layout():
    gold = {
        f"{site}/{folder}/r.{kind}": text
        for site in ("beth", "partners")
        for folder, kind, text in (("txt", "txt", NOTE), ("concept", "con", PAIN))
    }
    result = score("i2b2-concepts", gold, {"beth/r.con": PAIN, "partners/r.con": ""})
    assert {name: each.correct for name, each in result.counts.by_document().items()} == {
        "beth/txt/r": 1,
        "partners/txt/r": 0,
    }


def test_tokens_are_shown_at_their_characters():
    run = zipped({"r.con": 'c="beat" 2:6 2:30||t="test"'})
    alignment = scoring.load_gold("i2b2-concepts", zipped(GOLD)).align(run, "r")
    shown = [alignment.text[mark.start : mark.end] for mark in alignment.gold + alignment.predicted]
    assert shown == ["chest pain", "beat ."]

import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

TAG = '<NAME start="0" end="3" text="Ada" TYPE="PATIENT" />'


def note(tags=TAG, text="Ada came."):
    return f"<r>\n<TEXT><![CDATA[{text}]]></TEXT>\n<TAGS>\n{tags}\n</TAGS>\n</r>\n"


GOLD = {"a.xml": note(), "b.xml": note()}


def test_notes_are_named_after_their_files_and_a_run_needs_no_text():
    result = score("xml-entities", GOLD, {"b.xml": f"<r><TAGS>{TAG}</TAGS></r>"})
    assert (result.counts.documents, totals(result.overall)) == (["a", "b"], (2, 1, 1))


@pytest.mark.parametrize(
    ("run", "kind", "line"),
    [
        (note(TAG.replace("Ada", "A&a")), "unreadable-xml", 4),
        (note(TAG.replace('"3"', '"3.0"')), "unreadable-line", 4),
        (note(TAG.replace('"3"', '"0"')), "reversed-span", 4),
        (note(TAG.replace('"3"', '"30"')), "span-outside-note", 4),
        ('\n<!DOCTYPE r [<!ENTITY a "Ada">]>' + note(), "unreadable-xml", 2),
    ],
)
def test_faults_are_errors_at_their_line(run, kind, line):
    (problem,) = errors("xml-entities", GOLD, {"a.xml": run})
    assert (problem.kind, problem.line) == (kind, line)


def test_a_release_has_the_text_exactly_and_nothing_else():
    text = "\ufeffAda <3 ]]]]><![CDATA[> came."
    tags = TAG.replace('"0"', '"1"').replace('"3"', '"4"')
    gold = {"a.xml": note(tags, text).replace("<r>", '<r who="PATIENT"><!-- PATIENT --><META>PATIENT</META>')}
    release = dict(scoring.release_files(zipped(gold), ["txt"]))
    assert text in release["a.xml"].decode()
    assert b"PATIENT" not in release["a.xml"] and b"TAGS" not in release["a.xml"]
    assert scoring.validate("xml-entities", zipped(release), zipped(gold)).problems == []


@pytest.mark.parametrize(("attribute", "options"), [("comment", {"codes": True}), ("time", {"attributes": "time"})])
def test_attributes_and_codes_count_when_asked_for(attribute, options):
    gold, run = ({"a.xml": note(TAG.replace("/>", f'{attribute}="{value}" />'))} for value in "xy")
    result = score("xml-entities", gold, run)
    assert (result.overall.f1, len(result.problems)) == (1, 1)
    result = score("xml-entities", gold, run, **options)
    assert (result.overall.f1, result.problems) == (0, [])


def test_untyped_counts_a_span_with_two_types_once():
    result = score("xml-entities", {"a.xml": note()}, {"a.xml": note(TAG + TAG.replace("PATIENT", "DOCTOR"))})
    assert (totals(result.overall), totals(result.secondary["untyped"])) == ((1, 2, 1), (1, 1, 1))


def test_a_run_on_another_text_is_warned():
    assert kinds(score("xml-entities", {"a.xml": note()}, {"a.xml": note(text="Bob left.")}).problems) == ["other-text"]

"""Whole runs that are wrong, incomplete or too large."""

import gzip
import io
import tarfile
import zipfile

import pytest

import scoring
from scoring import Limits, NamedFile
from scoring.contract import zipped
from scoring.problems import SHOWN_PER_KIND
from tests.scoring.helpers import errors, kinds, score, totals

SPAN = "T1\tTobacco 0 6\tSmokes\n"
GOLD = {"a.txt": "Smokes.", "a.ann": SPAN, "b.txt": "Smokes.", "b.ann": SPAN}
RUN = {"a.ann": SPAN, "b.ann": SPAN}


def check(run, limits=None):
    return scoring.load_texts("brat-entities", zipped(GOLD)).check(run, limits)


def refusal(run, limits=None):
    result = check(run, limits)
    assert not result.ok
    return result.problems[0]


def upload(data, name="run.zip"):
    return NamedFile(name, io.BytesIO(data))


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return NamedFile("run.tar.gz", buffer)


def test_missing_and_unknown_documents_are_listed_and_scored():
    result = score("brat-entities", GOLD, {"a.ann": SPAN, "c.ann": SPAN})
    assert totals(result.overall) == (2, 1, 1)
    unknown, missing = result.problems
    assert (unknown.kind, missing.kind) == ("unknown-documents", "missing-documents")
    assert "c.ann" in unknown.message
    assert "1 of 2 documents: b." in missing.message


def test_empty_files_score_zero_with_a_warning():
    result = score("brat-entities", GOLD, {"a.ann": "", "b.ann": ""})
    assert (totals(result.overall), kinds(result.problems)) == ((2, 0, 0), ["no-annotations"])


@pytest.mark.parametrize(
    ("files", "kind", "words"),
    [
        ({"a_pred.ann": SPAN}, "no-match", "named like a.ann, b.ann. Found a_pred.ann"),
        ({"a.con": "", "b.con": ""}, "wrong-files", "It holds 2 .con files"),
        ({}, "wrong-files", "It is empty"),
        ({"inner.zip": zipped(RUN).file.getvalue()}, "nested-archive", "inner.zip"),
        ({"x/a.ann": SPAN, "y/A.ANN": SPAN}, "duplicate-file", "x/a.ann and y/A.ANN"),
        ({"[Content_Types].xml": ""}, "office-file", "CSV"),
    ],
)
def test_wrong_contents(files, kind, words):
    (problem,) = errors("brat-entities", GOLD, files)
    assert problem.kind == kind
    assert words in problem.message


@pytest.mark.parametrize(
    ("data", "kind", "words"),
    [
        (b"Rar!\x1a\x07\x00", "unsupported-archive", "RAR"),
        (b"7z\xbc\xaf\x27\x1c", "unsupported-archive", "7z"),
        (b"", "damaged-archive", "damaged"),
        (b"<html>Sign in</html>", "damaged-archive", "damaged"),
        (zipped(RUN).file.getvalue()[:-30], "damaged-archive", "incomplete"),
        (tarred(RUN).file.getvalue()[:-30], "damaged-archive", "incomplete"),
    ],
    ids=["rar", "7z", "empty", "html", "cut zip", "cut tar"],
)
def test_unreadable_archives(data, kind, words):
    problem = refusal(upload(data))
    assert (problem.kind, problem.file) == (kind, "run.zip")
    assert words in problem.message


def test_an_encrypted_zip():
    data = bytearray(zipped(RUN).file.getvalue())
    data[data.index(b"PK\1\2") + 8] |= 1
    assert refusal(upload(data)).kind == "encrypted-archive"


def test_compression_that_cannot_be_bounded_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.ann", SPAN)
    assert refusal(NamedFile("run.zip", buffer)).kind == "unsupported-archive"


def test_a_zip_that_understates_a_size_is_damaged():
    data = bytearray(zipped({"a.ann": SPAN + "\n" * 100_000}).file.getvalue())
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = len(SPAN).to_bytes(4, "little")
    problem = refusal(upload(data))
    assert (problem.kind, problem.file) == ("damaged-archive", "a.ann")


def test_a_path_that_does_not_exist(tmp_path):
    assert refusal(tmp_path / "nothing").kind == "not-found"


def test_links_are_not_followed(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/a.ann").write_text(SPAN)
    (tmp_path / "elsewhere").write_text(SPAN)
    (tmp_path / "run/b.ann").symlink_to(tmp_path / "elsewhere")
    with tarfile.open(tmp_path / "run.tar", "w") as archive:
        archive.add(tmp_path / "run", "run")
    for run in (tmp_path / "run", tmp_path / "run.tar"):
        result = check(run)
        assert (result.documents, kinds(result.problems)) == (1, ["link", "missing-documents"])


def test_problems_are_grouped_and_capped():
    problems = errors("brat-entities", GOLD, {"a.ann": "what\n" * 50 + "T1\tDrug 5 2\tx\n"})
    assert kinds(problems) == ["unreadable-line"] * (SHOWN_PER_KIND + 1) + ["reversed-span"]
    assert problems[SHOWN_PER_KIND].message == "And 30 more of this kind."


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("limit", "enough", "kind"),
    [
        ("unpacked_bytes", 2 * len(SPAN) + 13, "too-large"),
        ("files", 2, "too-many-files"),
        ("annotations_per_document", 2, "too-many-annotations"),
    ],
)
def test_limits_are_exact(pack, limit, enough, kind):
    run = {"a.ann": SPAN + "\nT2\tDrug 0 1\n", "b.ann": SPAN}
    assert check(pack(run), Limits(**{limit: enough})).ok
    assert refusal(pack(run), Limits(**{limit: enough - 1})).kind == kind


def test_the_upload_limit():
    size = len(zipped(RUN).file.getvalue())
    assert check(zipped(RUN), Limits(upload_bytes=size)).ok
    assert f"limit of {size - 1} bytes" in refusal(zipped(RUN), Limits(upload_bytes=size - 1)).message


def test_a_gzipped_file_counts_as_unpacked():
    run = upload(gzip.compress(SPAN.encode() + b"\n" * 50_000), "a.ann.gz")
    assert check(run).documents == 1
    assert refusal(run, Limits(unpacked_bytes=10_000)).kind == "too-large"


@pytest.mark.parametrize(
    "content", [SPAN + "E1\tTobacco:T1" + " Type:T1" * 20, "#" * 2_000_000], ids=["arguments", "one long line"]
)
def test_the_annotation_limit_is_not_escaped_on_one_line(content):
    assert refusal(zipped({"a.ann": content}), Limits(annotations_per_document=10)).kind == "too-many-annotations"


def test_the_dataset_limit():
    limits = Limits(dataset_bytes=100)
    assert kinds(scoring.describe_dataset(zipped(GOLD), limits).problems) == ["too-large"]
    with pytest.raises(scoring.InputError, match="limit of 100 bytes"):
        scoring.load_gold("brat-entities", zipped(GOLD), limits=limits)

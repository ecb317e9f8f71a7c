"""A run as people really save it scores as the clean one does, with no complaint."""

import io
import re
import tarfile
import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import BRAT, I2B2, files_of, kinds, score

TASKS = {
    "brat-events": (BRAT / "gold", BRAT / "weak", "000?", "ann"),
    "brat-entities": (BRAT / "gold", BRAT / "weak", "000?", "ann"),
    "i2b2-concepts": (I2B2 / "gold", I2B2 / "run", "record-[0-3]", "con"),
    "i2b2-assertions": (I2B2 / "gold", I2B2 / "run", "record-[0-3]", "ast"),
    "i2b2-relations": (I2B2 / "gold", I2B2 / "run", "record-[0-3]", "rel"),
}
LABELS = r"\b(Tobacco|Drug|StatusTime|past|on_disability|with_family|problem|absent|associated_with\w+|TrAP|PIP)\b"

CONTENT = {
    "label case": lambda text: re.sub(LABELS, lambda found: found[0].swapcase(), text),
    "spaces for underscores": lambda text: text.replace("_", " "),
    "spaces for tabs": lambda text: text.replace("\t", "    "),
    "spaces round bars": lambda text: text.replace("||", " || "),
    "curly quotes": lambda text: text.replace('="', "=“").replace('"', "”"),
    "colour codes": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[32m\\1\x1b[0m", text),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
}
NAMES = {
    "txt before the extension": lambda name: name.replace(".", ".txt."),
    "upper case": str.upper,
    "folders": lambda name: f"my run/v1.2/{name}",
    "backslashes": lambda name: f"C:\\out\\{name}",
    "parent folders": lambda name: f"../../{name}",
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@cache
def task(format):
    gold_folder, run_folder, names, kind = TASKS[format]
    gold = scoring.load_gold(format, zipped(files_of(gold_folder, f"{names}.*")))
    run = files_of(run_folder, f"{names}.{kind}")
    return gold, run, gold.score(zipped(run))


def assert_same(format, source):
    gold, _, clean = task(format)
    result = gold.score(source)
    assert result.counts == clean.counts
    assert kinds(result.problems) == kinds(clean.problems)


def untidy(format, changes, encoding="utf-8"):
    files = task(format)[1]
    for name, change in CONTENT.items():
        files = {path: change(text) if name in changes else text for path, text in files.items()}
    for name, change in NAMES.items():
        files = {change(path) if name in changes else path: text for path, text in files.items()}
    return {path: text.encode(encoding) for path, text in files.items()}


@pytest.mark.parametrize("format", TASKS)
@pytest.mark.parametrize("change", [*CONTENT, *NAMES])
def test_one_change(format, change):
    assert_same(format, zipped(untidy(format, {change})))


@pytest.mark.parametrize("format", TASKS)
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_all_changes_in_each_encoding(format, encoding):
    assert_same(format, zipped(untidy(format, {*CONTENT, *NAMES}, encoding), "RUN.ZIP"))


@settings(max_examples=40)
@given(st.sampled_from(list(TASKS)), st.sets(st.sampled_from([*CONTENT, *NAMES])), st.sampled_from(ENCODINGS))
def test_any_combination(format, changes, encoding):
    assert_same(format, zipped(untidy(format, changes, encoding)))


@pytest.mark.parametrize("format", TASKS)
def test_litter_is_ignored(format):
    run = task(format)[1]
    first = next(iter(run))
    litter = [f"__MACOSX/{first}", f"._{first}", ".DS_Store", "Thumbs.db", f".ipynb_checkpoints/{first}", "code.zip"]
    others = [first[:-3] + "txt", "notes.pdf", "README"]
    assert_same(format, zipped(run | dict.fromkeys(litter + others, b"\0\5\x16\7")))


@pytest.mark.parametrize("mode", ["folder", "w", "w:gz"])
def test_folders_and_tar_archives(mode, tmp_path):
    folder = tmp_path / "run" / "out"
    folder.mkdir(parents=True)
    for name, text in task("brat-events")[1].items():
        (folder / name).write_bytes(text.encode())
    if mode == "folder":
        assert_same("brat-events", folder.parent)
        return
    with tarfile.open(tmp_path / "misnamed.zip", mode) as archive:
        archive.add(folder.parent, "run")
    assert_same("brat-events", tmp_path / "misnamed.zip")


NOTE, SPAN = "Smokes.", "T1\tTobacco 0 6\tSmokes\n"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("H&P v1.2 (é).txt", "H&P v1.2 (é).ann"),
        ("café.txt", unicodedata.normalize("NFD", "café.ann")),
        ("Note.TXT", "nOTE.Ann"),
        ("12.txt", "12.ann.txt"),
    ],
)
def test_names(text, answer):
    gold = {text: NOTE, text[:-3] + "ann": SPAN}
    assert score("brat-entities", gold, {answer: SPAN}).overall.f1 == 1


def test_utf8_names_that_the_zip_does_not_flag():
    run = zipped({"cafXX.ann": SPAN})
    unflagged = scoring.NamedFile("run.zip", io.BytesIO(run.file.getvalue().replace(b"cafXX", "café".encode())))
    gold = zipped({"café.txt": NOTE, "café.ann": SPAN})
    assert scoring.score("brat-entities", gold, unflagged).overall.f1 == 1


def test_a_single_file_needs_no_zip(tmp_path):
    (tmp_path / "a.ann").write_text(SPAN)
    assert scoring.score("brat-entities", zipped({"a.txt": NOTE, "a.ann": SPAN}), tmp_path / "a.ann").overall.f1 == 1


@pytest.mark.parametrize("format", TASKS)
def test_gold_saved_by_windows_scores_the_same(format):
    gold_folder, _, names, _ = TASKS[format]
    files = files_of(gold_folder, f"{names}.*")
    gold = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()}
    run = task(format)[1]
    clean = score(format, files, run)
    result = score(format, gold, run)
    assert result.counts == clean.counts
    assert kinds(result.problems) == kinds(clean.problems)

import io
import zipfile
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from challenge.models import Challenge, DatasetVersion, Mail
from challenge.refusals import Invalid
from sharedtask import new
from tests.world import lead_of

SMALL = """\
slug = "small"
timezone = "America/New_York"
[milestones]
open = 2027-03-13T09:00:00
due = "open + 24h"
[datasets.test]
path = "test"
[tasks.concepts]
format = "i2b2-concepts"
datasets = ["test"]
opens = "open"
due = "due"
"""


@pytest.fixture
def load(site, tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "1.txt").write_text("An invented fever .\n")
    (tmp_path / "test" / "1.con").write_text('c="fever" 1:2 1:2||t="problem"\n')

    def load(text=SMALL, encoding="utf-8"):
        (tmp_path / "challenge.toml").write_bytes(text.encode(encoding))
        output = io.StringIO()
        call_command("load", str(tmp_path / "challenge.toml"), stdout=output, stderr=output)
        return output.getvalue()

    return load


def test_keys_left_out_get_defaults(load):
    assert "/challenges/small/" in load()
    challenge = Challenge.objects.get()
    task = challenge.tasks.get()
    assert (challenge.status, challenge.approve_teams, challenge.title) == ("draft", True, "small")
    assert (str(task), task.max_runs, task.feedback, task.practice) == ("Concepts", 3, "blind", False)


@pytest.mark.parametrize(
    ("due", "expected"),
    [
        ('"open + 24h"', datetime(2027, 3, 14, 14, tzinfo=UTC)),
        ('"open + 1d"', datetime(2027, 3, 14, 13, tzinfo=UTC)),  # The clocks go forward that night.
        ('"open+90m"', datetime(2027, 3, 13, 15, 30, tzinfo=UTC)),
        ('"open + 1d - 30s"', datetime(2027, 3, 14, 12, 59, 30, tzinfo=UTC)),
        ("2027-11-07T01:30:00-05:00", datetime(2027, 11, 7, 6, 30, tzinfo=UTC)),
        ('"2027-07-01 12:00"', datetime(2027, 7, 1, 16, tzinfo=UTC)),
    ],
)
def test_hours_elapse_and_days_keep_the_wall_clock(load, due, expected):
    load(SMALL.replace('"open + 24h"', due))
    assert Challenge.objects.get().tasks.get().due.at == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it_loads_alike(load, encoding):
    load(('title = "Défi"\n' + SMALL).replace("\n", "\r\n"), encoding)
    assert Challenge.objects.get().title == "Défi"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('due = "due"', 'due = "due"\nmax_run = 2', "tasks.concepts.max_run: unknown key. Did you mean “max_runs”"),
        ('due = "due"', 'due = "dew"', "no milestone “dew”"),
        ('due = "due"', 'due = "open"', "due no later than it opens"),
        ('due = "due"', 'due = "due"\nmax_runs = 0', "tasks.concepts.max_runs"),
        ('due = "due"', 'due = "due"\noptions = {trigger = "exact"}', "trigger"),
        ('"open + 24h"', '"open + 2w"', "is not an offset"),
        ('"open + 24h"', '"open + 999999999d"', "outside the calendar"),
        ('"open + 24h"', "2027-03-14T02:30:00", "does not exist in America/New_York"),
        ('"open + 24h"', "2027-11-07T01:30:00", "happens twice in America/New_York"),
        ("2027-03-13T09:00:00", '"due + 1h"', "in a circle"),
        ('"open + 24h"', "9999-12-31T23:59:59", "year 9999 is out of range"),
        ('due = "due"', 'due = "due"\ntitle = "a\\u0000"', "Remove the NUL"),
        ('due = "due"', 'due = "due"\noptions = {x = nan}', "tasks.concepts.options"),
        ("America/New_York", "Eastern", "is not a time zone"),
        ("i2b2-concepts", "i2b2-concept", "i2b2-concepts"),
        ("i2b2-concepts", "i2b2-relations", "The gold of task “concepts”"),
        ('path = "test"', 'path = "nowhere"', "does not exist"),
        ('slug = "small"', 'slug = "small"\nformat_version = 2', "format_version = 1"),
        ('slug = "small"', "slug = small", "not valid TOML"),
    ],
)
def test_a_faulty_file_names_the_cause_and_changes_nothing(load, old, new, message):
    with pytest.raises(CommandError, match=message):
        load(SMALL.replace(old, new))
    assert not Challenge.objects.exists()


def test_faulty_gold_is_refused_at_its_line(load, tmp_path):
    (tmp_path / "test" / "1.con").write_text('\nc="fever" 1:2 1:2||t="problme"\n')
    with pytest.raises(CommandError, match=r"1\.con:2"):
        load()


def test_loading_again_changes_nothing(i2b2):
    i2b2.team("Heron")
    versions, mails = DatasetVersion.objects.count(), Mail.objects.count()
    assert i2b2.reload().moves == []
    assert (DatasetVersion.objects.count(), Mail.objects.count()) == (versions, mails)
    assert i2b2.challenge.agreements.get().current.number == 1


@pytest.mark.parametrize("template", ["i2b2-2010", "n2c2-2022", "classification", "generation"])
def test_new_load_dump_and_load_round_trip(site, tmp_path, template):
    assert new.main(["new", template, str(tmp_path / "new"), "--start", "2027-02-14"]) == 0
    call_command("load", str(tmp_path / "new" / "challenge.toml"))
    call_command("dump", template, str(tmp_path / "first"))
    first = (tmp_path / "first" / "challenge.toml").read_text()
    (tmp_path / "first" / "challenge.toml").write_text(first.replace(f'slug = "{template}"', 'slug = "copy"'))
    call_command("load", str(tmp_path / "first" / "challenge.toml"))
    call_command("dump", "copy", str(tmp_path / "second"))
    assert (tmp_path / "second" / "challenge.toml").read_text().replace('"copy"', f'"{template}"', 1) == first
    original, copy = (Challenge.objects.get(slug=slug) for slug in (template, "copy"))
    for parts, fields in [
        ("milestones", ["name", "at", "base__name"]),
        ("datasets", ["name", "current__file__sha256", "agreements__name"]),
        ("releases", ["name", "files", "at__name", "datasets__name"]),
        ("tasks", ["name", "format", "options", "due__name", "feedback", "max_runs", "datasets__name"]),
        ("questions", ["name", "choices", "multiple"]),
    ]:
        rows = [sorted(map(str, getattr(each, parts).values_list(*fields))) for each in (original, copy)]
        assert rows[0] == rows[1]


def test_new_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "challenge.toml").write_text("mine")
    assert new.main(["new", "i2b2-2010", str(tmp_path)]) == 1
    assert (tmp_path / "challenge.toml").read_text() == "mine"
    assert "challenge.toml" in capsys.readouterr().err


def test_what_was_used_cannot_be_removed(i2b2):
    i2b2.download(lead_of(i2b2.team("Heron")), "training-1")
    with pytest.raises(Invalid, match=r"no longer has releases\.training-1"):
        i2b2.reload(("[releases.training-1]", "[releases.renamed]"))
    i2b2.reload(("[releases.training-2]", "[releases.renamed]"))
    assert not i2b2.challenge.releases.filter(name="training-2").exists()


def test_a_task_with_runs_keeps_its_gold_and_its_rules(i2b2):
    team = i2b2.team("Heron")
    i2b2.go("test-data")
    i2b2.submit(team, "concepts")
    with pytest.raises(Invalid, match="cannot be lowered"):
        i2b2.reload(("max_runs = 3", "max_runs = 2"))
    with pytest.raises(Invalid, match="between blind and live"):
        i2b2.reload(("max_runs = 3", 'feedback = "live"'))
    gold = next(i2b2.gold_folders("concepts")[0].glob("*.con"))
    gold.write_text(gold.read_text().partition("\n")[2])
    with pytest.raises(Invalid, match="only by a correction"):
        i2b2.reload()


def test_replaced_training_data_is_mailed_to_those_who_hold_it(i2b2):
    holder, _ = lead_of(i2b2.team("Heron")), i2b2.team("Ibis")
    i2b2.go("training-2")
    i2b2.download(holder, "training-2")
    gold = next((i2b2.definition.parent / "data" / "training-2").glob("*.rel"))
    gold.write_text("")
    i2b2.reload(('path = "data/training-2"', 'path = "data/training-2"\nnote = "A wrong relation is gone."'))
    mail = Mail.objects.get(key__startswith="dataset:")
    assert mail.to == holder.email
    assert "A wrong relation is gone." in mail.body
    with i2b2.download(holder, "training-2").open() as content:
        assert zipfile.ZipFile(content).read(f"training-2/{gold.name}") == b""


def test_a_downloaded_dataset_cannot_be_renamed(i2b2):
    """The record of what the download held would go with it, and the deadline could then move."""
    team = i2b2.team("Heron")
    i2b2.go("concepts-due")
    i2b2.download(lead_of(team), "concept-gold")
    with pytest.raises(Invalid, match="has been downloaded"):
        i2b2.reload(("[datasets.test]", "[datasets.held-out]"), *[('["test"]', '["held-out"]')] * 7)


def test_a_running_challenge_is_not_hidden_by_its_file(i2b2):
    i2b2.team("Heron")
    with pytest.raises(Invalid, match="would be hidden from its teams"):
        i2b2.reload(('status = "public"', 'status = "draft"'))
    i2b2.reload(('status = "public"', ""))
    assert i2b2.challenge.status == "public"


def test_linked_files_belong_to_a_dataset(load, tmp_path):
    (tmp_path / "test" / "1.con").rename(tmp_path / "kept-elsewhere")
    (tmp_path / "test" / "1.con").symlink_to(tmp_path / "kept-elsewhere")
    load()
    assert DatasetVersion.objects.get().kinds == ["con", "txt"]

"""`sharedtask export`: what the files hold, what they must not, and what happens to the folder."""

import errno
import io
import json
from datetime import date
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from django.core.management import CommandError, call_command
from django.utils import timezone
from lxml import html

from challenge.models import Challenge
from challenge.refusals import Conflict
from sharedtask.export.citation import bibtex, citation_file
from sharedtask.export.folder import MANIFEST, replacing_export
from sharedtask.export.links import Target, resolve
from sharedtask.management.commands.export import Command
from tests.submissions.results.contest import NOTE_TEXT, start_contest, unzipped


def export(folder, *flags, slug="tiny"):
    command, printed = Command(), io.StringIO()
    command.migrates_first = False
    call_command(command, slug, str(folder), *flags, stdout=printed)
    return printed.getvalue()


def texts_in(folder):
    """Every file's text by its path, but for the site's own scripts and styles."""
    texts = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".zip":
            texts[name] = str(unzipped(path.read_bytes()))
        elif path.is_file() and not name.startswith("static/"):
            texts[name] = path.read_text(encoding="utf-8")
    return texts


def dead_ends(folder):
    """Every link that leads to no file, and every control that needs a server."""
    found = []
    for page in folder.rglob("*.html"):
        document = html.parse(page)
        found += document.xpath("//form | //input | //select")
        for url in document.xpath("//@href | //@src"):
            parts = urlsplit(url)
            if parts.path and not parts.scheme and not (page.parent / unquote(parts.path)).is_file():
                found.append((page, url))
    return found


def test_an_export_has_what_the_public_sees_and_no_more(site, tmp_path):
    contest = start_contest(site, more="above_mean_only = true")
    contest.enter(Ash=18, Beech=17, Cherry=6)
    Challenge.objects.update(contact="ask@example.com")
    contest.challenge.announcements.create(title="Zebranews", audience="participants", created_at=timezone.now())
    contest.finish()
    folder = tmp_path / "site"
    assert "raise --choices" in export(folder, "--choices", "1")

    texts = texts_in(folder)
    everything = str(texts)
    assert {"index.html", "rules/index.html", "tasks/main/results/editions/1/index.html"} <= set(texts)
    assert {".bib", ".cff", ".csv", ".tex", ".zip"} <= {Path(name).suffix for name in texts}
    assert (folder / "static/plotly/plotly.min.js").is_file()
    assert "Beech" in texts["tasks/main/results/index.html"]
    assert not dead_ends(folder)
    assert "ask@example.com" in texts["index.html"]
    for hidden in ("Cherry", "Zebranews", NOTE_TEXT, "csrf", "Sign in", "@example.org"):
        assert hidden not in everything


def test_before_the_results_there_are_none_and_a_draft_is_refused(site, tmp_path):
    contest = start_contest(site)
    contest.enter(Ash=18)
    contest.close()
    export(tmp_path / "early")
    assert "Ash" not in str(texts_in(tmp_path / "early"))
    assert not dead_ends(tmp_path / "early")

    Challenge.objects.update(status="draft")
    with pytest.raises(CommandError, match="is a draft"):
        export(tmp_path / "draft")
    assert not (tmp_path / "draft").exists()


def test_a_link_to_another_page_of_a_table_turns_only_that_table():
    page = Target("/results/")
    turned = resolve("?page-b=3&page-a=2&columns-a=2&columns-b=2&run=#page-b", page)
    assert turned == Target("/results/", (("columns-b", "2"), ("page-b", "3")))
    assert resolve("?page-b=1#page-b", page) == page
    assert resolve("https://example.org/results/", page) is None


def write(folder, files, slug="tiny", failure=None):
    with replacing_export(folder, slug) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_text(text)
        if failure:
            raise failure


def test_a_second_export_leaves_nothing_of_the_first_and_keeps_other_files(tmp_path):
    write(tmp_path, {"index.html": "Beech", "run-2/beech.csv": "Beech"})
    (tmp_path / "CNAME").write_text("example.org")
    write(tmp_path, {"index.html": "Team X"})
    assert {path.name for path in tmp_path.iterdir()} == {"index.html", "CNAME", MANIFEST}
    assert "beech" not in str(texts_in(tmp_path)).lower()


def test_a_full_disk_leaves_the_earlier_export(tmp_path):
    write(tmp_path, {"index.html": "first"})
    before = texts_in(tmp_path)
    with pytest.raises(OSError, match="No space"):
        write(tmp_path, {"index.html": "second"}, failure=OSError(errno.ENOSPC, "No space left on device"))
    assert texts_in(tmp_path) == before


@pytest.mark.parametrize(
    ("own_file", "slug", "message"),
    [
        ("index.html", "tiny", "changed after the last export: index.html"),
        ("rules", "tiny", "no export wrote, where these would go: rules/index.html"),
        ("CITATION.cff", "tiny", "no export wrote, where these would go: CITATION.cff"),
        (MANIFEST, "tiny", "is damaged"),
        ("notes.txt", "other", "holds the export of “tiny”"),
    ],
)
def test_nobody_loses_a_file(tmp_path, own_file, slug, message):
    write(tmp_path, {"index.html": "first"})
    (tmp_path / own_file).write_text("mine")
    before = texts_in(tmp_path)
    with pytest.raises(Conflict, match=message):
        write(tmp_path, dict.fromkeys(["index.html", "rules/index.html", "CITATION.cff"], "second"), slug)
    assert texts_in(tmp_path) == before


def test_nothing_outside_the_folder_is_deleted(tmp_path):
    folder = tmp_path / "site"
    write(folder, {"old/index.html": "first"})
    (folder / "old").rename(tmp_path / "moved")
    (folder / "old").symlink_to(tmp_path / "moved")
    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["files"].append(["../moved/index.html", manifest["files"][0][1]])
    (folder / MANIFEST).write_text(json.dumps(manifest))
    write(folder, {"index.html": "second"})
    assert (tmp_path / "moved/index.html").read_text() == "first"


def test_without_a_paper_the_challenge_itself_is_cited(settings):
    settings.SITE_URL = "https://example.org"
    challenge = Challenge(slug="tiny", title="Q&A: {100%")
    assert bibtex(challenge, date(2027, 5, 3)).splitlines() == [
        "@misc{tiny,",
        r"  author = {{The organizers of Q\&A: \textbraceleft{}100\%}},",
        r"  title = {{Q\&A: \textbraceleft{}100\%}},",
        "  year = {2027},",
        "  url = {https://example.org/challenges/tiny/},",
        "}",
    ]
    cited = yaml.safe_load(citation_file(challenge, date(2027, 5, 3)))
    assert (cited["title"], cited["date-released"]) == ("Q&A: {100%", "2027-05-03")
    assert cited["authors"] == [{"name": "The organizers of Q&A: {100%"}]


def test_the_organizers_paper_is_preferred():
    challenge = Challenge(slug="tiny", title="Tiny", citation_title="Overview", citation_venue="Invented Letters")
    challenge.citation_authors = ["Invented, Zoë", "Notes and Data Group"]
    challenge.citation_doi = "10.1234/a_b"
    entry = bibtex(challenge, date(2027, 5, 3))
    assert entry.startswith("@article{tiny,\n  author = {Invented, Zoë and {Notes and Data Group}},")
    assert yaml.safe_load(citation_file(challenge, date(2027, 5, 3)))["preferred-citation"] == {
        "type": "article",
        "title": "Overview",
        "authors": [{"family-names": "Invented", "given-names": "Zoë"}, {"name": "Notes and Data Group"}],
        "journal": "Invented Letters",
        "doi": "10.1234/a_b",
        "url": "https://doi.org/10.1234/a_b",
    }

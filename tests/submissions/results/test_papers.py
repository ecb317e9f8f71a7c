"""System papers: sending, replacing and publishing one, reminders, and what organizers and the results make of them."""

import csv
import io
import re

import pytest
from django.utils import timezone

from challenge.definition.create import copy_of
from challenge.policy.users import Person
from challenge.refusals import Invalid
from challenge.services.files import private_storage
from submissions.models import Paper
from submissions.services.archive import archive_challenge, purge
from submissions.services.paper_reminders import remind_of_papers
from submissions.services.papers import PaperChanges, send_paper
from tests.organizer import Admin, words
from tests.submissions.results.contest import start_contest, unzipped
from tests.world import PDF, START, api_of, client_of, named

pytestmark = pytest.mark.both_databases

PAPERS = '[papers]\ndue = "papers"\nrequired = true\n'
TEXTS = {"title": "Rules <b>&</b> more", "authors": "A. Invented"}


@pytest.fixture
def asking(site):
    """Three ranked teams, just after the results and ten days before their papers are due."""

    def play():
        contest = start_contest(site, ("[agreements.dua]", 'papers = "results + 10d"\n[agreements.dua]'), more=PAPERS)
        contest.enter(Ash=18, Beech=17, Cherry=6)
        contest.finish()
        return contest

    return site.once("contest with papers", play)


def post(contest, team="Ash", **fields):
    return api_of(contest.lead(team)).post(contest.api("paper/"), fields)


def stored_keys(contest):
    return {item.key for item in private_storage().inventory(contest.challenge.storage_folder)}


def test_nothing_shows_until_papers_are_asked_for(contest):
    assert "Papers" not in client_of(None).get(contest.url()).text
    assert "Papers" not in Admin.of(contest).get("teams/").text
    assert client_of(None).get(contest.url("papers/")).status_code == 404


def test_a_paper_is_public_only_with_consent_and_without_a_pseudonym(asking):
    ash, public, page = client_of(asking.lead("Ash")), client_of(None), asking.url("papers/")
    assert "Send your team's paper" in words(ash.get(asking.url()))
    assert ash.post(page, TEXTS | {"pdf": named(PDF, "ash.pdf")}).status_code == 302
    assert "Send your team's paper" not in words(ash.get(asking.url()))
    pdf = f"{page}{Paper.objects.get().pk}/pdf/"

    def is_shown():
        places = [
            "Rules &lt;b&gt;" in public.get(page).text,
            public.get(pdf).status_code == 200,
            bool(public.get(asking.api("papers/")).json()["results"]),
        ]
        assert len(set(places)) == 1
        return places[0]

    assert ash.get(pdf).getvalue() == PDF
    assert not is_shown()
    ash.post(page, TEXTS | {"may_publish": "on"})
    assert is_shown()
    asking.challenge.teams.filter(name="Ash").update(pseudonym="Team X")
    assert not is_shown()
    asking.challenge.teams.update(pseudonym="")
    archive_challenge(asking.organizer, asking.challenge, timezone.now(), "It is over", before_purge=False)
    assert is_shown()
    ash.post(page, {"make_private": "1"})
    assert not is_shown()


def test_bad_input_is_refused_and_leaves_no_file(asking):
    before = stored_keys(asking)
    for fields, cause in [
        (TEXTS, "as a PDF, or give a link"),
        ({"pdf": named(PDF, "a.pdf")}, "title and its authors"),
        (TEXTS | {"pdf": named(b"A text", "a.pdf")}, "not a PDF"),
        (TEXTS | {"link": "javascript:alert(1)", "code": named(b"code")}, "web address"),
        (TEXTS | {"pdf": named(PDF, "a.pdf"), "code": named(b"code", "run.sh")}, "one archive"),
    ]:
        refusal = post(asking, **fields)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (400, True)
    assert not Paper.objects.exists() and stored_keys(asking) == before


def test_a_paper_that_arrived_in_time_counts_when_it_is_replaced_later(asking, django_capture_on_commit_callbacks):
    asking.go("papers", minutes=1)
    before = stored_keys(asking)
    person = Person.of(asking.lead("Ash"), asking.challenge)
    changes = PaperChanges(**TEXTS, pdf=named(PDF, "first.pdf"), may_publish=True)
    send_paper(person, changes, asking.at("papers", seconds=-1))
    with django_capture_on_commit_callbacks(execute=True):
        paper = post(asking, pdf=named(PDF + b" again", "second.pdf")).json()
    assert (paper["title"], paper["pdf"]["name"], paper["may_publish"]) == (TEXTS["title"], "second.pdf", True)
    assert paper["counts"]["allowed"] and paper["replaced_at"]
    assert stored_keys(asking) - before == {Paper.objects.get().pdf.key}

    with django_capture_on_commit_callbacks(execute=True):
        assert api_of(asking.lead("Ash")).delete(asking.api("paper/")).status_code == 204
    assert not Paper.objects.exists() and stored_keys(asking) == before


def test_organizers_accept_a_late_paper_and_reject_a_placeholder(asking):
    placeholder = asking.send_paper(asking.teams["Ash"], may_publish=True)
    asking.go("papers")
    late = post(asking, "Beech", **TEXTS, link="https://example.org/beech").json()
    assert late["counts"]["code"] == "late"
    assert asking.challenge.mails.get(subject__contains="late paper").to == asking.organizer.email

    Admin.of(asking).do(f"papers/{late['id']}/accept/")
    Admin.of(asking).do(f"papers/{placeholder.pk}/reject/")
    assert post(asking, "Beech", title="Mended").json()["counts"]["allowed"]
    rejected = post(asking, title="Only another title").json()
    assert (rejected["counts"]["code"], rejected["is_public"]["allowed"]) == ("rejected", False)
    assert post(asking, pdf=named(PDF + b" at last", "real.pdf")).json()["counts"]["code"] == "late"


def test_teams_without_a_paper_are_reminded_twice_and_told_of_a_new_deadline(asking):
    asking.send_paper(asking.teams["Ash"])
    reminders = asking.challenge.mails.filter(subject__contains="No paper yet")
    counts = []
    for hours in (169, 168, 100, 4, 1, -1):
        remind_of_papers(asking.at("papers", hours=-hours))
        counts.append(reminders.count())
    assert counts == [0, 2, 2, 4, 4, 4]
    assert not reminders.filter(to=asking.lead("Ash").email).exists()
    asking.reload(("results + 10d", "results + 12d"))
    assert asking.challenge.mails.filter(body__contains="paper is now due Sat 15 May").count() == 3


def test_organizers_download_all_until_the_files_are_erased(asking):
    ash = asking.teams["Ash"]
    paper = asking.send_paper(ash, title="=SUM(1)", code=named(b"not even an archive", "../../code.TAR.GZ"))
    files = unzipped(Admin.of(asking).post("papers/download/").getvalue())
    assert files[f"{ash.pk}-ash/code.tar.gz"] == "not even an archive"
    [row] = csv.DictReader(io.StringIO(files["papers.csv"]))
    assert (row["title"], row["counts"], row["public"], files[row["pdf"]]) == ("'=SUM(1)", "yes", "no", PDF.decode())

    archive_challenge(asking.organizer, asking.challenge, timezone.now(), "It is over", before_purge=True)
    purge(asking.organizer, asking.challenge, timezone.now(), "The owner asks", evidence=False)
    assert not stored_keys(asking) & {paper.pdf.key, paper.code.key}
    assert list(unzipped(api_of(asking.organizer).get(asking.api("papers.zip")).getvalue())) == ["papers.csv"]


def test_the_tables_mark_papers_and_once_they_are_due_the_other_teams_are_unofficial(asking):
    public = asking.send_paper(asking.teams["Ash"], may_publish=True)
    hidden = asking.send_paper(asking.teams["Beech"], may_publish=True)
    asking.challenge.teams.filter(name="Beech").update(pseudonym="Team X")

    def marks():
        table = csv.DictReader(io.StringIO(asking.route("results.csv?view=systems").content.decode("utf-8-sig")))
        return [row["system_paper"] for row in table]

    def lacking():
        return [row["lacks_paper"] for row in asking.route().json()["tracks"]["all"]]

    assert marks() == ["Yes", "Yes", "No"]
    assert lacking() == [False, False, False]
    assert "unofficial" not in asking.page().text
    asking.go("papers")
    assert marks() == ["Yes", "Yes", "No (unofficial)"]
    assert lacking() == [False, False, True]
    assert re.findall(r"(\w+) \(unofficial\)", words(asking.page())) == ["Cherry"]
    for page in (asking.page("systems/"), client_of(None).get(asking.url("results/systems/"))):
        assert "No (unofficial)" in page.text
        assert f"#paper-{public.pk}" in page.text and f"#paper-{hidden.pk}" not in page.text


def test_a_copy_asks_for_papers_and_has_none(asking):
    asking.send_paper(asking.teams["Ash"])
    copy, _ = copy_of(asking.site.user("root", admin=True), asking.challenge, START, "again", "Again", timezone.now())
    assert (copy.papers_due.challenge, copy.papers_due.name, copy.papers_required) == (copy, "papers", True)
    assert not Paper.objects.filter(team__challenge=copy).exists()
    with pytest.raises(Invalid, match="papers: there is no milestone"):
        asking.reload(('due = "papers"', 'due = "paper"'))
    assert "have no deadline" in Admin.of(asking).refused("settings/", papers_due="")

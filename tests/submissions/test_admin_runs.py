"""The day when things go wrong, and afterwards, in the admin."""

import io
import zipfile

from django.core.files.storage import storages
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from challenge.models import AuditEntry, Download, Extension, Mail, Signature, StoredFile
from challenge.services.resources import post_resource
from submissions.models import Rescore, Run
from submissions.policy.tracks import track_of
from tests.organizer import Admin, files_of, words, zipped
from tests.world import client_of, lead_of, named, work


def test_an_extension_first_says_who_will_have_the_answers(i2b2):
    admin, owls, larks = Admin.of(i2b2), i2b2.team("Owls"), i2b2.team("Larks")
    fields = {"task": i2b2.task("concepts").pk, "until": "2027-07-23T15:00"}
    asked = admin.send("extensions/grant/", team=owls.pk, **fields)
    assert "Gold concepts Other teams get it Fri 23 Jul 2027, 09:00 EDT." in words(asked)
    assert not Extension.objects.exists()
    admin.confirm("extensions/grant/", asked)
    assert Extension.objects.get().until == i2b2.at("concepts-due", hours=6)

    i2b2.go("concepts-due", hours=1)
    i2b2.download(lead_of(larks), "concept-gold")
    assert "has had the answers" in admin.refused("extensions/grant/", team=larks.pk, **fields)
    upload = {"task": fields["task"], "file": named(i2b2.run_bytes("concepts"))}
    assert "has had the answers" in admin.refused("runs/upload/", team=larks.pk, **upload)


def test_each_intervention_on_a_run_takes_effect_and_is_logged(i2b2):
    admin, team, task = Admin.of(i2b2), i2b2.team("Owls"), i2b2.task("concepts").pk
    lexicon = post_resource(lead_of(team), i2b2.challenge, "Lexicon", "invented", timezone.now())
    i2b2.go("concepts-due", minutes=1)
    run = i2b2.submit(team, "concepts", resources=[lexicon])

    def after(path, **fields):
        admin.do(path, reason=f"Because of {path}", **fields)
        assert AuditEntry.objects.filter(actor=i2b2.organizer, reason=f"Because of {path}").exists()
        run.refresh_from_db()
        return run.status, run.slot, track_of(run, i2b2.challenge)

    assert after(f"runs/{run.pk}/admit/") == ("counted", 1, "public")
    assert after(f"resources/{lexicon.pk}/proprietary/") == ("counted", 1, "private")
    assert after(f"runs/{run.pk}/reclassify/", track="public") == ("counted", 1, "public")
    assert after(f"runs/{run.pk}/reclassify/", track="declared") == ("counted", 1, "private")
    assert after(f"runs/{run.pk}/disqualify/") == ("disqualified", 1, "private")
    assert after(f"runs/{run.pk}/reinstate/") == ("counted", 1, "private")
    assert after(f"runs/{run.pk}/give-back/") == ("withdrawn", None, "private")

    assert "faulty.zip" in admin.refused(
        "runs/baseline/", task=task, file=named(i2b2.faulty_bytes("concepts"), "faulty.zip")
    )
    after(
        "runs/upload/", task=task, team=team.pk, file=named(i2b2.run_bytes("concepts", seed=1)), resources=[lexicon.pk]
    )
    after("runs/baseline/", task=task, name="Dictionary", file=named(i2b2.run_bytes("concepts", seed=2)))
    assert [(each.status, each.team) for each in Run.objects.order_by("pk")[1:]] == [
        ("counted", team),
        ("baseline", None),
    ]
    assert admin.get(f"runs/{run.pk}/file/").status_code == 200
    assert AuditEntry.objects.first().action == "run downloaded"


def test_a_retracted_release_is_locked_and_comes_back_only_if_it_gives_nothing_away(i2b2):
    admin, lead, releases = Admin.of(i2b2), lead_of(i2b2.team("Owls")), i2b2.challenge.releases
    i2b2.download(lead, "training-1")
    training, gold = (f"releases/{releases.get(name=name).pk}/" for name in ("training-1", "relation-gold"))
    admin.do(training + "retract/", reason="Wrong records")
    assert client_of(lead).get(i2b2.url("releases/training-1/download/")).status_code == 403
    assert "Wrong records" in Mail.objects.get(key__startswith="retraction", to=lead.email).body
    admin.do(training + "restore/")
    assert client_of(lead).get(i2b2.url("releases/training-1/download/")).status_code == 200

    admin.do(gold + "retract/")
    admin.do(gold, at=i2b2.challenge.milestones.get(name="start").pk)
    assert "would hand out the answers" in admin.refused(gold + "restore/")


def test_the_dashboard_shows_who_is_stuck_and_who_copied_in_a_fixed_number_of_queries(i2b2):
    admin, owls, larks = Admin.of(i2b2), i2b2.team("Owls"), i2b2.team("Larks")
    i2b2.go("test-data")
    i2b2.download(lead_of(owls), "test-records")
    content = i2b2.run_bytes("concepts")
    i2b2.submit(owls, "concepts", content=content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        rezipped = zipped({name: archive.read(name) for name in reversed(archive.namelist())}).read()
    i2b2.submit(larks, "concepts", content=rezipped)
    work()

    def queries():
        admin.read("dashboard/")
        with CaptureQueriesContext(connection) as made:
            admin.read("dashboard/")
        return len(made)

    few = queries()
    i2b2.site.clock.move_to(i2b2.at("test-data", hours=1))
    wrens, crows, rooks = i2b2.team("Wrens", signed=False), i2b2.team("Crows"), i2b2.team("Rooks")
    i2b2.member(crows, "unsigned", signed=False)
    i2b2.submit(crows, "concepts", content=i2b2.faulty_bytes("concepts"))
    i2b2.submit(rooks, "concepts", content=content)
    assert queries() == few

    def shown(view):
        page = admin.get("dashboard/", show=view).text
        return {team for team in (owls, larks, wrens, crows, rooks) if f">{team}</a></th>" in page}

    assert shown("blocked") == {wrens}
    assert shown("not-downloaded") == {larks, wrens, crows, rooks}
    assert shown("no-run") == {wrens, crows}
    assert shown("failed-checks") == {crows}
    assert shown("unscored") == {rooks}
    assert shown("identical") == {owls, larks, rooks}
    assert f"Data use agreement: {lead_of(wrens)} Not signed" in admin.read("dashboard/", q="wren")
    assert "The same file" in admin.read("dashboard/", q="rooks")
    assert "The same counts on every document" in admin.read("dashboard/", q="larks")
    admin.do("settings/", whole_team_signs="on")
    assert shown("blocked") == {wrens, crows}


def test_the_preview_shows_a_moment_and_writes_nothing(i2b2):
    admin, team = Admin.of(i2b2), i2b2.team("Owls", signed=False)
    logged = AuditEntry.objects.count()
    page = admin.get("preview/", viewer=team.members.get().pk, moment="2027-07-22T10:00")
    assert "As seen Thu 22 Jul 2027, 10:00 EDT" in words(page) and "Sign “Data use agreement” first" in words(page)
    assert (AuditEntry.objects.count(), Download.objects.count()) == (logged, 0)

    admin.do("settings/hide/")
    before = admin.get("preview/", moment="2027-07-22T08:59").text
    at = admin.get("preview/", milestone=i2b2.challenge.milestones.get(name="test-data").pk).text
    assert (before.count("Can submit"), at.count("Can submit")) == (1, 2)
    assert "/download/" not in at and i2b2.challenge.status == "draft"


def test_a_correction_shows_ranks_that_change_and_can_be_dropped(i2b2):
    admin, owls, larks = Admin.of(i2b2), i2b2.team("Owls"), i2b2.team("Larks")
    i2b2.go("test-data")
    files = files_of(i2b2, "test")
    gold = {name: text for name, text in files.items() if name.endswith(".con")}
    corrected = gold | {min(gold): ""}
    for team, answers in [(owls, gold), (larks, corrected)]:
        i2b2.submit(team, "concepts", content=zipped(answers).read())
    work()
    emptied = {name: "" for name in files if name.startswith(min(gold)[:-3]) and not name.endswith(".txt")}
    started = admin.do(f"datasets/{i2b2.challenge.datasets.get(name='test').pk}/version/", file=zipped(files | emptied))
    path = f"corrections/{Rescore.objects.get().pk}/"
    assert "2 of 2 runs to go" in started and "have no new score" in admin.refused(path + "apply/")
    work()
    page = admin.read(path)
    assert "Larks 2 Up to 1" in page and "Owls 1 Down to 2 1.0000" in page
    admin.do(path + "drop/")
    assert owls.runs.get().evaluation.f1 == 1 and i2b2.challenge.datasets.get(name="test").version.number == 1


def test_purging_erases_contents_and_keeps_the_record(site):
    world = site.starter("i2b2-2010", ("[agreements.dua]\n", "[agreements.dua]\nevidence = true\n"), notes=0.1)
    admin, team = Admin.of(world), world.team("Owls")
    world.go("test-data")
    world.download(lead_of(team), "test-records")
    run, _ = world.submit(team, "concepts"), world.submit(team, "concepts", content=world.faulty_bytes("concepts"))
    assert "Type i2b2-2010" in admin.refused("settings/archive/", erase="notes")
    assert "still needs the files" in admin.refused("settings/archive/", erase="notes", slug=world.slug)
    work()
    assert "“Concept extraction” takes runs until" in words(admin.send("settings/archive/"))
    world.go("results")
    work()
    admin.do("settings/archive/", erase="notes", slug=world.slug)

    def kept():
        return {stored.purpose for stored in StoredFile.objects.all() if storages["private"].exists(stored.key)}

    assert kept() == {"evidence"}
    admin.do("settings/erase/", erase="all", slug=world.slug)
    assert kept() == set() and not StoredFile.objects.filter(purged_at=None).exists()
    assert [each.problems for each in Run.objects.all()] == [[], []]
    run.refresh_from_db()
    page = admin.read(f"runs/{run.pk}/")
    assert run.file.sha256 in page and f"{run.evaluation.f1:.4f}" in page
    assert (Download.objects.count(), Signature.objects.count()) == (1, 1)
    assert admin.get(f"runs/{run.pk}/file/").status_code == 404
    assert f"{run.evaluation.f1:.4f}" in client_of(None).get(world.url("tasks/concepts/results/")).text

    assert "were erased" in admin.refused("settings/reopen/")
    assert "were erased" in admin.refused("datasets/add/", name="more", file=zipped(files_of(world, "test")))
    admin.do("settings/", title="Over", status="public")
    assert (world.challenge.title, world.challenge.status) == ("Over", "archived")
    for page in ("", "readiness/", "preview/", "dashboard/"):
        admin.read(page)


def test_home_lists_only_what_an_organizer_can_still_decide(i2b2):
    admin, unlucky, informed = Admin.of(i2b2), i2b2.team("Heron"), i2b2.team("Ibis")
    i2b2.go("test-data")
    winner = i2b2.submit(unlucky, "concepts")
    i2b2.go("concepts-due")
    i2b2.download(lead_of(informed), "concept-gold")
    i2b2.go("concepts-due", minutes=1)
    i2b2.submit(unlucky, "concepts", seed=1)
    hopeless = i2b2.submit(informed, "concepts")
    assert "1 Late uploads" in admin.read()
    assert "It cannot be admitted" in admin.read(f"runs/{hopeless.pk}/")
    i2b2.go("results")
    work()
    assert "to publish" not in admin.read()
    admin.do(f"runs/{winner.pk}/disqualify/")
    work()
    assert "Edition of “Concept extraction” to publish" in admin.read()


def test_the_export_has_those_who_read_notes_in_the_error_viewer(i2b2):
    run = i2b2.submit(i2b2.team("Heron"), "practice")
    work()
    for reader in (i2b2.organizer, run.uploaded_by):
        assert client_of(reader).get(f"{run.get_absolute_url()}errors/1/").status_code == 200
    report = Admin.of(i2b2).send("downloads/export/").text
    assert f"errors viewed,{i2b2.organizer}" in report
    assert f"errors viewed,{run.uploaded_by}" in report


def test_erasing_warns_of_the_same_notes_in_another_challenge(site, i2b2):
    assert "other challenges" not in Admin.of(i2b2).read("settings/archive/")
    site.starter("i2b2-2010", slug="copy")
    assert "other challenges on this site (1)" in Admin.of(i2b2).read("settings/archive/")

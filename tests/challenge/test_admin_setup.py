"""Setting a challenge up in the admin."""

from datetime import UTC, datetime, timedelta

from django.core.files.storage import storages

from challenge.definition.dump import dump
from challenge.models import AuditEntry, Challenge, Mail, Signature
from challenge.policy.agreements import holds
from challenge.policy.users import Person
from tests.organizer import REASON, Admin, files_of, form_values, words, zipped
from tests.world import lead_of

NOTE = {"a.txt": "Invented note with a fever .\n", "a.con": 'c="a fever" 1:3 1:4||t="problem"\n'}


def pk(parts, name):
    return parts.get(name=name).pk


def test_a_whole_challenge_is_made_from_nothing_with_times_in_its_own_zone(site):
    root = site.user("root", admin=True)
    Admin(root).do("new/", title="Invented", slug="own", timezone="Asia/Tokyo")
    challenge, admin = Challenge.objects.get(slug="own"), Admin(root, "own")
    admin.do("timeline/add/", name="go", at="2027-07-22T09:00")
    go = pk(challenge.milestones, "go")
    admin.do("timeline/add/", name="due", base=go, offset="+24h")
    due = pk(challenge.milestones, "due")
    admin.do("agreements/add/", name="dua", text="I agree.")
    admin.do("datasets/add/", name="test", file=zipped(NOTE), agreements=[pk(challenge.agreements, "dua")])
    test = [pk(challenge.datasets, "test")]
    admin.do("releases/add/", name="texts", datasets=test, files=["txt"], at=go)
    admin.do("tasks/add/", name="concepts", format="i2b2-concepts", datasets=test, opens=go, due=due)
    admin.do("questions/add/", name="method", choices="Rules\r\n\r\n Neural ", multiple="on")
    admin.do("settings/", resources_due=go, registration_closes=due, max_team_size=4)

    refusal = admin.send("releases/add/", name="gold", title="Typed title", datasets=test, files=["con"], at=go)
    assert "Release “gold” would hand out the answers to task “concepts”" in words(refusal)
    assert form_values(refusal)["title"] == ["Typed title"]
    assert [release.name for release in challenge.releases.all()] == ["texts"]

    admin.do("settings/open/")
    challenge.refresh_from_db()
    assert challenge.tasks.get().due.at == datetime(2027, 7, 23, 0, tzinfo=UTC)
    assert challenge.questions.get().choices == ["Rules", "Neural"]
    assert (challenge.status, challenge.has_tracks, challenge.max_team_size) == ("public", True, 4)
    assert "Fri 23 Jul 2027, 09:00 JST" in admin.read("timeline/")


def test_saving_any_form_unchanged_changes_nothing(site, tmp_path):
    # The second 01:30 of that night, with seconds: nobody could type it.
    world = site.starter(
        "i2b2-2010", ("[milestones]\n", "[milestones]\nodd = 2027-11-07T01:30:15.5-05:00\n"), notes=0.1
    )
    challenge, admin = world.challenge, Admin.of(world)
    pages = {"timeline": "milestones"} | {name: name for name in ("agreements", "datasets", "releases", "tasks")}
    paths = [
        f"{page}/{part.pk}/" for page, parts in pages.items() for part in getattr(challenge, parts).order_by("pk")[:3]
    ]
    before = dump(challenge, tmp_path / "before").read_text()
    for path in ["settings/", *paths]:
        assert "Nothing was changed." in admin.do(path)
    admin.do(f"timeline/{pk(challenge.milestones, 'odd')}/", title="Odd")
    assert world.at("odd") == datetime(2027, 11, 7, 6, 30, 15, 500000, tzinfo=UTC)
    admin.do(f"timeline/{pk(challenge.milestones, 'odd')}/", title="")
    assert dump(world.challenge, tmp_path / "after").read_text() == before


def test_times_that_name_no_single_instant_are_refused(i2b2):
    admin, start = Admin.of(i2b2), pk(i2b2.challenge.milestones, "start")
    team, task = i2b2.team("Owls").pk, i2b2.task("concepts").pk
    for typed, cause in [
        ("2027-11-07T01:30", "happens twice in America/New_York"),
        ("2028-03-12T02:30", "does not exist in America/New_York"),
        ("0001-01-01T00:00", "Give a year from"),
        ("tomorrow", "Give a date and a time"),
    ]:
        assert cause in admin.refused("timeline/add/", name="x", at=typed)
        assert cause in admin.refused("extensions/grant/", team=team, task=task, until=typed)
        assert cause in words(admin.get("preview/", moment=typed))
    assert "not both" in admin.refused("timeline/add/", name="x", at="2027-05-01T09:00", base=start)
    assert "is not an offset" in admin.refused("timeline/add/", name="x", base=start, offset="soon")
    assert "Another milestone has this name" in admin.refused("timeline/add/", name="start", base=start)
    assert "in a circle" in admin.refused(f"timeline/{start}/", at="", base=pk(i2b2.challenge.milestones, "results"))


def test_moving_a_deadline_shows_what_follows_and_waits_for_confirmation(i2b2):
    team, admin = i2b2.team("Owls"), Admin.of(i2b2)
    path, gold = f"timeline/{pk(i2b2.challenge.milestones, 'concepts-due')}/", i2b2.at("relations-due")
    assert "required" in admin.refused(path, offset="+30h", reason="")

    asked = admin.send(path, offset="+30h")
    assert "Concepts due Fri 23 Jul 2027, 09:00 EDT → Fri 23 Jul 2027, 15:00 EDT" in words(asked)
    assert "Released: Gold relations" in words(asked)
    assert i2b2.at("relations-due") == gold
    assert not Mail.objects.filter(key__startswith="deadlines").exists()

    admin.confirm(path, asked)
    assert i2b2.at("relations-due") == gold + timedelta(hours=6)
    assert Mail.objects.get(key__startswith="deadlines").to == lead_of(team).email
    entry = AuditEntry.objects.first()
    assert (entry.actor, entry.action, entry.reason) == (i2b2.organizer, "milestone changed", REASON)


def test_a_confirmation_holds_only_for_what_was_shown(i2b2):
    admin, milestones = Admin.of(i2b2), i2b2.challenge.milestones
    path = f"timeline/{pk(milestones, 'concepts-due')}/"
    asked = admin.send(path, offset="+30h")
    admin.do(f"timeline/{pk(milestones, 'test-data')}/", offset="+92d")
    due = i2b2.at("concepts-due")
    assert "Nothing is saved until you do" in words(admin.confirm(path, asked))
    assert i2b2.at("concepts-due") == due


def test_a_form_left_open_does_not_undo_a_colleagues_change(i2b2):
    admin, path = Admin.of(i2b2), f"tasks/{i2b2.task('practice').pk}/"
    left_open = form_values(admin.get(path)) | {"reason": REASON}
    admin.do(path, due=pk(i2b2.challenge.milestones, "results"))
    assert "changed after you opened" in words(admin.post(path, **left_open))
    assert i2b2.task("practice").due.name == "results"
    assert "less than or equal to 32000" in admin.refused(path, max_runs=10**12)


def test_a_deadline_cannot_move_past_its_answers_from_either_end(i2b2):
    team, admin, milestones = i2b2.team("Owls"), Admin.of(i2b2), i2b2.challenge.milestones
    refusal = admin.refused(f"tasks/{i2b2.task('concepts').pk}/", due=pk(milestones, "assertions-due"))
    assert "Release “concept-gold” would hand out the answers to task “concepts”" in refusal
    i2b2.go("concepts-due")
    i2b2.download(lead_of(team), "concept-gold")
    assert "were downloaded" in admin.refused(f"timeline/{pk(milestones, 'concepts-due')}/", offset="+30h")


def test_a_faulty_dataset_is_refused_by_file_and_line(i2b2):
    admin = Admin.of(i2b2)
    refusal = admin.refused("datasets/add/", name="more", file=zipped(NOTE | {"a.con": "nonsense\n"}))
    assert "a.con" in refusal and "Choose the file again" in refusal
    assert not i2b2.challenge.datasets.filter(name="more").exists()


def test_format_options_are_fields_and_name_no_file_on_the_server(n2c2, tmp_path):
    admin, task = Admin.of(n2c2), n2c2.challenge.tasks.first()
    path, scheme = f"tasks/{task.pk}/", tmp_path / "annotation.conf"
    scheme.write_text("[entities]\nInvented\n")
    assert "cannot name a file" in admin.refused(path, **{"brat-events.scheme": str(scheme)})
    admin.do(path, **{"brat-events.trigger": "exact", "brat-events.scheme": "sdoh", "conll.strict": "on"})
    assert n2c2.task(task.name).options == {"trigger": "exact", "scheme": "sdoh"}


def test_a_task_with_runs_takes_a_new_title_but_no_new_format(i2b2):
    i2b2.submit(i2b2.team("Owls"), "practice")
    admin, path = Admin.of(i2b2), f"tasks/{i2b2.task('practice').pk}/"
    admin.do(path, title="Rehearsal")
    assert str(i2b2.task("practice")) == "Rehearsal"
    assert "has runs" in admin.refused(path, format="i2b2-relations")
    assert "so it stays" in admin.refused(path + "delete/")


def test_a_new_agreement_text_is_a_version_that_may_need_signing_again(i2b2):
    lead, admin = lead_of(i2b2.team("Owls")), Admin.of(i2b2)
    path = f"agreements/{i2b2.challenge.agreements.get().pk}/"

    def standing():
        return holds(Person(lead, i2b2.challenge), i2b2.challenge.agreements.get()).code

    admin.do(path, text="A typing error mended.", sign_again=[])
    assert standing() == ""
    admin.do(path, text="A new duty.")
    assert standing() == "signature_outdated"
    assert Signature.objects.get().version.number == 1


def test_only_parts_that_nothing_uses_are_deleted(i2b2, django_capture_on_commit_callbacks):
    challenge, admin = i2b2.challenge, Admin.of(i2b2)
    i2b2.download(lead_of(i2b2.team("Owls")), "training-1")
    dataset = challenge.datasets.get(name="training-2")
    for path, cause in [
        (f"agreements/{pk(challenge.agreements, 'dua')}", "used by dataset “training-1”"),
        (f"timeline/{pk(challenge.milestones, 'resources-due')}", "the challenge's settings"),
        (f"datasets/{dataset.pk}", "used by release “training-2”"),
        (f"releases/{pk(challenge.releases, 'training-1')}", "Retract it instead"),
    ]:
        assert cause in admin.refused(f"{path}/delete/")
    key = dataset.version.file.key
    with django_capture_on_commit_callbacks(execute=True):
        admin.do(f"releases/{pk(challenge.releases, 'training-2')}/delete/")
        admin.do(f"datasets/{dataset.pk}/delete/")
    assert not storages["private"].exists(key)


def test_a_template_becomes_a_draft_that_can_be_deleted_again(site, small_templates):
    root = site.user("root", admin=True)
    fields = {"template": "n2c2-2022", "start": "2028-02-14", "title": "Next", "slug": "next", "timezone": "Etc/GMT+12"}
    Admin(root).do("new/template/", **fields)
    challenge = Challenge.objects.get()
    assert challenge.status == "draft"
    assert challenge.local(challenge.milestones.get(name="start").at).startswith("Mon 14 Feb 2028")
    assert "still hold invented sample data" in Admin(root, "next").read("readiness/")
    assert "already a challenge" in Admin(root).refused("new/template/", **fields | {"title": "Other"})
    assert Challenge.objects.get().title == "Next"

    Admin(root, "next").do("settings/delete/")
    assert not Challenge.objects.exists()
    assert "challenge deleted" in Admin(root).read("audit/")


def test_a_copy_keeps_times_of_day_and_data_but_no_people(site, i2b2):
    i2b2.submit(i2b2.team("Owls"), "practice")
    root = site.user("root", admin=True)
    Admin(root).do("new/copy/", source=i2b2.challenge.pk, start="2028-01-10", title="Again", slug="again")
    copy = Challenge.objects.get(slug="again")
    assert copy.local(copy.milestones.get(name="start").at) == "Mon 10 Jan 2028, 09:00 EST"
    assert copy.local(copy.tasks.get(name="concepts").due.at) == "Tue 11 Apr 2028, 09:00 EDT"
    assert (
        copy.datasets.get(name="test").version.file.sha256
        == i2b2.challenge.datasets.get(name="test").version.file.sha256
    )
    assert (copy.status, copy.teams.count(), [role.user for role in copy.roles.all()]) == ("draft", 0, [root])


def test_a_draft_with_teams_is_not_deleted(i2b2):
    i2b2.team("Owls")
    Admin.of(i2b2).do("settings/hide/")
    assert "so it stays" in Admin.of(i2b2).refused("settings/delete/")
    assert all(storages["private"].exists(stored.key) for stored in i2b2.challenge.files.all())


def test_replacing_a_released_file_mails_those_who_have_it(i2b2):
    holder, _ = lead_of(i2b2.team("Owls")), i2b2.team("Larks")
    i2b2.download(holder, "training-1")
    path = f"datasets/{pk(i2b2.challenge.datasets, 'training-1')}/version/"
    done = Admin.of(i2b2).do(path, file=zipped(files_of(i2b2, "training-1") | NOTE), reason="One more note")
    assert "is in use" in done
    mail = Mail.objects.get(key__startswith="dataset:")
    assert mail.to == holder.email and "One more note" in mail.body

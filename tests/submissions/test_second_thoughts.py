"""An organizer's step with consequences says so first, and can be taken back where that is fair."""

import pytest
from django.core.files.storage import storages

from challenge.models import Challenge, Extension, Mail, Team
from submissions.models import Run
from tests.organizer import REASON, Admin, form_values, words
from tests.world import api_of, client_of, lead_of, named, work

pytestmark = [pytest.mark.slow, pytest.mark.one_database]


def pk(items, name):
    return items.get(name=name).pk


def mails(key):
    return list(Mail.objects.filter(key__startswith=key).order_by("pk"))


def extend(world, team, until, **fields):
    Admin.of(world).do("extensions/grant/", team=team.pk, task=world.task("concepts").pk, until=until, **fields)
    return team.extensions.get(task__name="concepts")


def task_state(world, team, name):
    return api_of(lead_of(team)).get(world.api(f"tasks/{name}/")).json()


def test_an_extension_that_has_not_begun_is_cancelled_without_a_trace(i2b2, team):
    extension = extend(i2b2, team, "2027-07-23T15:00")
    Admin.of(i2b2).do(f"extensions/{extension.pk}/cancel/")
    assert not Extension.objects.exists()
    assert "is Fri 23 Jul 2027, 09:00 EDT" in mails("extension")[-1].body


def test_cancelling_an_extension_in_use_closes_the_window_and_keeps_its_runs(i2b2, team):
    admin = Admin.of(i2b2)
    path = f"extensions/{extend(i2b2, team, '2027-07-23T15:00').pk}/cancel/"
    i2b2.go("concepts-due", hours=1)
    run = i2b2.submit(team, "concepts")
    i2b2.go("concepts-due", hours=2)
    asked = admin.send(path)
    assert "It closes for Heron at once" in words(asked)
    assert task_state(i2b2, team, "concepts")["is_open"]

    admin.confirm(path, asked)
    assert not task_state(i2b2, team, "concepts")["is_open"]
    assert Run.objects.get(pk=run.pk).status == "counted"
    assert i2b2.download(lead_of(team), "concept-gold")
    assert "has already ended" in admin.refused(path)


def test_an_extension_names_the_later_tasks_that_it_costs_and_can_extend_them(i2b2, team):
    fields = {"team": team.pk, "task": i2b2.task("concepts").pk, "until": "2027-07-24T15:00"}
    asked = words(Admin.of(i2b2).send("extensions/grant/", **fields))
    assert "Heron loses time on “Assertion classification” It gets “Gold concepts” only once this task has" in asked

    extend(i2b2, team, fields["until"], later_tasks="on")
    assert {each.task.name: each.until for each in team.extensions.all()} == {
        name: i2b2.at(f"{name}-due", hours=30) for name in ("concepts", "assertions", "relations")
    }


def test_an_archived_challenge_is_closed_and_extends_nobody(i2b2, team):
    admin = Admin.of(i2b2)
    admin.do("settings/archive/")
    fields = {"team": team.pk, "task": i2b2.task("concepts").pk, "until": "2027-07-23T15:00"}
    assert "is archived" in admin.refused("extensions/grant/", **fields)
    assert not task_state(i2b2, team, "concepts")["is_open"]
    assert "Closed The challenge is archived" in words(client_of(lead_of(team)).get(i2b2.url("tasks/concepts/")))
    assert ">Open<" not in admin.get().text


def test_a_slot_given_back_after_the_deadline_is_asked_for_and_can_be_reinstated(i2b2, team):
    admin = Admin.of(i2b2)
    run, withdrawn = i2b2.submit(team, "concepts"), i2b2.submit(team, "concepts", seed=1)
    api_of(lead_of(team)).post(i2b2.api(f"tasks/concepts/runs/{withdrawn.pk}/withdraw/"))
    i2b2.go("concepts-due")
    i2b2.download(lead_of(team), "concept-gold")
    asked = admin.send(f"runs/{run.pk}/give-back/")
    assert "only counted run" in words(asked)
    assert "Reinstate" in words(admin.confirm(f"runs/{run.pk}/give-back/", asked))
    assert not team.runs.filter(status="counted").exists()

    admin.do(f"runs/{run.pk}/reinstate/")
    assert "that stands" in admin.refused(f"runs/{withdrawn.pk}/reinstate/")
    assert team.runs.get(status="counted") == run


def test_choosing_another_milestone_or_other_contents_is_asked_for_like_a_move(i2b2, team):
    admin, challenge = Admin.of(i2b2), i2b2.challenge
    past = pk(challenge.milestones, "training-2")
    practice = f"tasks/{i2b2.task('practice').pk}/"
    asked = admin.send(practice, due=past)
    assert "Due: Practice Sun 25 Jul 2027, 09:00 EDT → Sat 22 May 2027, 09:00 EDT That time has passed" in words(asked)
    assert task_state(i2b2, team, "practice")["is_open"]
    admin.confirm(practice, asked)
    assert not task_state(i2b2, team, "practice")["is_open"]

    i2b2.go("training-2")
    records = f"releases/{pk(challenge.releases, 'test-records')}/"
    training = f"releases/{pk(challenge.releases, 'training-1')}/"
    test = [pk(challenge.datasets, "test")]
    for path, fields, warning in [
        (records, {"at": past}, "happens at once"),
        ("releases/add/", {"name": "more", "datasets": test, "files": ["txt"], "at": past}, "happens at once"),
        ("settings/", {"registration_closes": past}, "happens at once"),
        (training, {"at": pk(challenge.milestones, "results")}, "is undone at once"),
        (training, {"files": ["txt"]}, "is already out"),
    ]:
        assert warning in words(admin.send(path, **fields)), path
    assert admin.send(records, title="Only a title").redirect_chain


def test_confirming_does_not_silently_lose_a_chosen_file(i2b2):
    admin, path = Admin.of(i2b2), f"releases/{pk(i2b2.challenge.releases, 'training-2')}/"
    start = pk(i2b2.challenge.milestones, "start")
    asked = admin.send(path, at=start, attach=named(b"Invented guidelines", "guide.md"))
    assert "Choose these files again before you confirm guide.md" in words(asked)
    assert "Nothing is saved until you do" in words(admin.confirm(path, asked))


def test_a_new_agreement_text_counts_and_mails_those_it_locks_out_and_can_be_waived(i2b2, team):
    admin, lead = Admin.of(i2b2), lead_of(team)
    member = i2b2.member(team, "member")
    i2b2.member(team, "unsigned", signed=False)
    path = f"agreements/{i2b2.challenge.agreements.get().pk}/"
    asked = admin.send(path, text="One word changed.")
    assert "Locked out: 2 people in 1 team" in words(asked)
    assert "“Concept extraction” is open now" in words(asked)
    assert not mails("signatures-needed")

    admin.confirm(path, asked)
    assert {mail.to for mail in mails("signatures-needed")} == {lead.email, member.email}
    assert task_state(i2b2, team, "concepts")["can_submit"]["code"] == "signature_outdated"
    admin.do(path + "accept-earlier/", version=1)
    assert i2b2.submit(team, "concepts").status == "counted"

    assert "Locked out: 2 people in 1 team" in words(admin.send("settings/", whole_team_signs="on"))
    dataset = f"datasets/{pk(i2b2.challenge.datasets, 'test')}/"
    assert "Let in: 1 person in 1 team" in words(admin.send(dataset, agreements=[]))


def test_answers_follow_a_reworded_choice_and_are_not_dropped_unasked(i2b2, team):
    admin = Admin.of(i2b2)
    admin.do("questions/add/", name="method", choices="rules\nneural", multiple="on")
    path = f"questions/{i2b2.challenge.questions.get().pk}/"
    run = i2b2.submit(team, "concepts", answers={"method": ["rules", "neural"]})
    asked = admin.send(path, choices="rule-based\nneural")
    assert "“rules” becomes “rule-based” in 1 run" in words(asked)
    assert "dropped" not in words(asked)
    admin.confirm(path, asked)
    assert Run.objects.get(pk=run.pk).answers == {"method": ["rule-based", "neural"]}

    assert "no longer show: “neural” (1)" in words(admin.send(path, choices="rule-based"))
    assert "“neural” (1)" in words(admin.send(path, choices="rule-based\nother", keep_answers=[]))
    assert "“neural” (1), “rule-based” (1)" in words(admin.send(path + "delete/"))
    assert i2b2.challenge.questions.get().choices == ["rule-based", "neural"]


def test_names_in_links_stay_once_there_are_teams(i2b2, team):
    admin, challenge = Admin.of(i2b2), i2b2.challenge
    for page, name in [("tasks", "concepts"), ("releases", "test-records"), ("agreements", "dua")]:
        items = getattr(challenge, page)
        admin.do(f"{page}/{pk(items, name)}/", name="renamed", title="Another title")
        assert items.get(name=name).title == "Another title"


def test_a_baseline_binds_a_draft_only_until_it_is_removed(site, django_capture_on_commit_callbacks):
    world = site.starter("i2b2-2010", ('status = "public"', 'status = "draft"'))
    admin, task = Admin.of(world), world.task("practice").pk

    def add_baseline():
        admin.do("runs/baseline/", task=task, file=named(world.run_bytes("practice")))
        work()
        return Run.objects.get()

    baseline = add_baseline()
    key = baseline.file.key
    assert "are baselines. Remove them" in admin.refused(f"tasks/{task}/", max_runs=5)
    with django_capture_on_commit_callbacks(execute=True):
        admin.do(f"runs/{baseline.pk}/remove/")
    assert not storages["private"].exists(key)
    admin.do(f"tasks/{task}/", max_runs=5)

    add_baseline()
    admin.do("resources/add/", name="Lexicon", reference="Invented")
    admin.do("settings/delete/")
    assert not Challenge.objects.exists()


def test_a_teams_run_is_never_removed(i2b2, team):
    run = i2b2.submit(team, "concepts")
    assert "is a record" in Admin.of(i2b2).refused(f"runs/{run.pk}/remove/")


def test_a_form_left_open_does_not_overturn_a_decision_on_a_team(site, i2b2):
    client_of(site.user("lead")).post(i2b2.url("team/"), {"name": "Owls"})
    admin, page = Admin.of(i2b2), f"teams/{Team.objects.get().pk}/"
    left_open = form_values(admin.get(page + "reject/")) | {"reason": REASON}
    admin.do(page + "approve/")
    assert "is approved now" in words(admin.post(page + "reject/", **left_open))
    admin.do(page + "disqualify/")
    assert "is disqualified now" in admin.refused(page + "approve/")

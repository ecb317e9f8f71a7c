"""Whatever organizers and teams do, in whatever order, no counted run is made with the answers at hand."""

import io
import zipfile
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from challenge.models import Membership
from challenge.policy.users import Person
from challenge.refusals import Refusal
from challenge.services import teams
from challenge.services.tasks import extend
from challenge.services.timeline import editing
from submissions.models import Run
from submissions.policy.runs import can_submit
from submissions.services import interventions
from submissions.services.runs import Upload
from tests.world import lead_of

# Stated here again, so that the test does not take the rule from the code that it tests.
GIVEN_AWAY_BY = {"concepts": {"con", "ast", "rel"}, "assertions": {"ast"}, "relations": {"rel"}}
MILESTONES = st.sampled_from(["concepts-due", "assertions-due", "relations-due"])
RELEASES = st.sampled_from(["concept-gold", "assertion-gold", "test-records"])
TASKS = st.sampled_from(["concepts", "concepts", "assertions"])
TEAMS = st.integers(0, 1)
HOURS = st.sampled_from([1, 12, 24, 36])


@pytest.mark.one_database
@pytest.mark.slow
def test_no_sequence_of_actions_lets_answers_meet_an_open_window(i2b2):
    squads = [i2b2.team("Heron"), i2b2.team("Ibis")]
    wanderer = i2b2.member(squads[0], "wanderer")
    people, organizer = [*map(lead_of, squads), wanderer], i2b2.organizer
    seen = {"answers": 0, "refusals": 0, "admitted": 0}

    def attempt(action, *arguments):
        try:
            return action(*arguments) or True
        except Refusal:
            seen["refusals"] += 1

    class Challenge(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            i2b2.go("concepts-due", hours=-1)
            self.knows = {}  # (person, task): since when
            self.team_knows = {}
            self.seed = 0

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def edit(self, change):
            def edited():
                with editing(organizer, i2b2.challenge, timezone.now(), "edited"):
                    change(i2b2.challenge)

            attempt(edited)

        @rule(hours=HOURS)
        def wait(self, hours):
            i2b2.site.clock.shift(timedelta(hours=hours))

        @rule(name=MILESTONES, hours=HOURS)
        def move_a_milestone(self, name, hours):
            self.edit(lambda challenge: challenge.milestones.filter(name=name).update(offset=f"+{hours}h"))

        @rule(task=TASKS, name=MILESTONES)
        def change_a_deadline(self, task, name):
            self.edit(lambda c: c.tasks.filter(name=task).update(due=c.milestones.get(name=name)))

        @rule(release=RELEASES, name=MILESTONES, kinds=st.sets(st.sampled_from(["con", "ast"])), retract=st.booleans())
        def change_a_release(self, release, name, kinds, retract):
            fields = {"files": ["txt", *kinds], "retracted_at": timezone.now() if retract else None}
            self.edit(lambda c: c.releases.filter(name=release).update(at=c.milestones.get(name=name), **fields))

        @rule(team=TEAMS, task=TASKS, hours=HOURS)
        def extend_a_team(self, team, task, hours):
            now = timezone.now()
            attempt(extend, organizer, i2b2.task(task), squads[team], now + timedelta(hours=hours), now, "Asked")

        @rule(who=st.integers(0, 2), hours=st.sampled_from([0, 1, 24]))
        def download_all_that_is_offered(self, who, hours):
            self.wait(hours)
            for release in ["test-records", "concept-gold", "assertion-gold", "relation-gold"]:
                with suppress(Refusal), i2b2.download(people[who], release).open() as content:
                    kinds = {name.rpartition(".")[2] for name in zipfile.ZipFile(content).namelist()}
                    for task in [task for task, answers in GIVEN_AWAY_BY.items() if answers & kinds]:
                        seen["answers"] += 1
                        self.knows.setdefault((people[who], task), timezone.now())

        @rule(team=TEAMS)
        def change_team(self, team):
            attempt(teams.leave_team, wanderer, i2b2.challenge, timezone.now())
            attempt(teams.add_member, organizer, squads[team], wanderer, timezone.now(), "Changed labs")

        @rule(team=TEAMS, task=TASKS, by_organizer=st.booleans())
        def upload(self, team, task, by_organizer):
            self.seed += 1
            self.wait(0.001)
            if by_organizer:
                upload = Upload("run.zip", io.BytesIO(i2b2.run_bytes(task, seed=self.seed)))
                arguments = organizer, i2b2.task(task), squads[team], upload, timezone.now(), "By mail"
                attempt(interventions.upload_as_organizer, *arguments)
            else:
                attempt(i2b2.submit, squads[team], task, 0.8, self.seed)
            self.wait(0.001)
            self.admit_what_is_late()

        @rule()
        def admit_what_is_late(self):
            for run in Run.objects.filter(status=Run.Status.LATE):
                seen["admitted"] += bool(attempt(interventions.admit, organizer, run, timezone.now(), "Nearly"))

        @invariant()
        def whoever_has_the_answers_cannot_compete(self):
            now = timezone.now()
            for member in Membership.objects.filter(left_at=None).select_related("user"):
                for (user, task), since in self.knows.items():
                    if user == member.user:
                        self.team_knows.setdefault((member.team_id, task), max(since, member.joined_at))
            for team, task in self.team_knows:
                lead = lead_of(next(each for each in squads if each.pk == team))
                assert not can_submit(Person.of(lead, i2b2.challenge), i2b2.task(task), now)
            for run in Run.objects.filter(status=Run.Status.COUNTED).select_related("task"):
                assert run.received_at <= self.team_knows.get((run.team_id, run.task.name), run.received_at)

    quick = {"max_examples": 25, "stateful_step_count": 14, "deadline": None, "database": None}
    run_state_machine_as_test(
        Challenge, settings=settings(derandomize=True, suppress_health_check=list(HealthCheck), **quick)
    )
    assert all(seen.values()), f"the random actions missed a case: {seen}"

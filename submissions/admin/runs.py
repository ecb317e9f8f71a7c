"""The admin's list of runs, a run's page, and what organizers can do to one."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import choice_filter, column, related_filter, sortable, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url, challenge_of
from challenge.models import Challenge, Job, Team
from challenge.policy.extensions import can_still_compete
from challenge.policy.users import Person
from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import now_of
from submissions.admin.run_forms import DECLARED_TRACK, BaselineForm, TeamUploadForm, TrackForm
from submissions.models import Judging, Run
from submissions.policy.archive import can_be_scored
from submissions.policy.identical_runs import find_identical_runs
from submissions.policy.interventions import CAN_BE_ADMITTED, CAN_BE_DISQUALIFIED, was_taken_out
from submissions.policy.outside import failed_run_ids, results_in_use
from submissions.presenters.problems import group_problems
from submissions.presenters.run_consequences import of_giving_back
from submissions.presenters.runs import track_label
from submissions.services import interventions, judging
from submissions.services.baselines import remove_baseline
from submissions.services.runs import start_run_download

Status = Run.Status
SCORING_STATES = {"queued": "Waiting", "running": "Being scored", "done": "Scored", "failed": "Failed"}


class JudgeFailures(admin.SimpleListFilter):
    """Finds the runs that a judge failed on. It is offered only while there are any."""

    title = "judge"
    parameter_name = "judging"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        if self.value() or failed_run_ids(challenge_of(request)):
            return [("failed", "Failed")]
        return []

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value():
            return queryset.filter(pk__in=failed_run_ids(challenge_of(request)))
        return queryset


class RunAdmin(ScopedAdmin):
    route = "runs"
    introduction = "Every upload, newest first. You see scores that teams cannot see yet."
    challenge_path = "task__challenge"
    row_template = "admin/run.html"
    list_display = [
        "run",
        sortable("team__name", "Team"),
        column("task__name", "Task"),
        sortable("received_at", "Arrived"),
        status_column(),
        "score",
    ]
    list_filter = [
        related_filter("task", "task"),
        related_filter("team", "team"),
        choice_filter("status", "status", lambda challenge: Status.choices),
        choice_filter("scoring", "work", lambda challenge: SCORING_STATES.items()),
        JudgeFailures,
    ]
    search_fields = ["team__name", "name", "file__sha256"]
    ordering = ["-received_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        runs: Any = super().get_queryset(request)
        return runs.with_related().defer("problems")

    @admin.display(ordering="pk")
    def run(self, run: Run) -> str:
        return f"{run.pk}: {run.label}"

    @admin.display(ordering="evaluation__f1")
    def score(self, run: Run) -> str | None:
        """The run's score, or until it has one, the state of its scoring."""
        if scores := run.scores:
            return f"{scores.main.measure.title} {scores.main}"
        return SCORING_STATES.get(run.work)

    def get_sortable_by(self, request: HttpRequest) -> list[Any]:
        """Return the columns to sort by. The database can sort by the score only if F1 ranks every task."""
        columns = list(super().get_sortable_by(request))
        tasks = challenge_of(request).tasks
        has_other_measure = any(task.rank_by or task.mean_over for task in tasks.all())
        if has_other_measure or tasks.filter(runs__evaluation__isnull=False, runs__evaluation__f1=None).exists():
            columns.remove("score")
        return columns

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("<int:pk>/file/", self.file, "file")]

    def file(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        person = Person.of(request.user, challenge_of(request))
        run = self.row(request, pk)
        stored = start_run_download(person, run, now_of(request), will_send(request))
        return file_response(request, stored)

    def row_context(self, request: HttpRequest, row: Run) -> dict[str, Any]:
        evaluations = row.evaluations.defer("counts").prefetch_related("gold__dataset").reverse()
        admissible = None
        if row.team:
            admissible = can_still_compete(row.task, row.team, row.received_at)
        return {
            "status": status_column()(row),
            "admissible": admissible,
            "scoring": SCORING_STATES.get(row.work),
            "track": track_label(row, challenge_of(request)),
            "groups": group_problems(row.problems),
            "evaluations": [(evaluation, evaluation.scores_for(row.task)) for evaluation in evaluations],
            "outside_results": row.outside_results.defer("values").reverse(),
            "results_in_use": set(results_in_use(row.task).filter(run=row).values_list("pk", flat=True)),
            "judgings": row.judgings.filter(Q(state=Judging.State.DONE) | ~Q(cause="")).reverse(),
            "identical_runs": [group for group in find_identical_runs(row.task) if row.pk in group.team_by_run],
        }

    @operation(
        "Upload for a team",
        "It counts and takes a slot, also after the deadline, unless the team has had the answers or scores are out.",
        form=TeamUploadForm,
        on_list=True,
    )
    def upload(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        return _upload(request, request["team"], "The run counts, and the team is mailed its receipt.")

    @operation(
        "Add a baseline",
        "Your own system. The results show it unranked. Like any run it fixes the task's format, options and datasets, "
        "until you remove it.",
        form=BaselineForm,
        on_list=True,
    )
    def baseline(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        return _upload(request, None, "The baseline is added.")

    @operation(
        "Admit",
        "It counts and takes a slot, if it arrived before its team downloaded the answers.",
        form=ToldReasonForm,
        when=lambda run: run.status in CAN_BE_ADMITTED and can_be_scored(run),
    )
    def admit(self, request: OperationRequest, run: Run) -> str:
        interventions.admit(request.actor, run, request.now, request.reason)
        return "The run counts."

    @operation(
        "Retry scoring",
        "It is queued again.",
        form=PlainForm,
        when=lambda run: run.work == Job.Work.FAILED and can_be_scored(run),
    )
    def retry(self, request: OperationRequest, run: Run) -> str:
        interventions.retry_scoring(request.actor, run, request.now)
        return "The run is queued for scoring."

    @operation(
        "Judge again",
        "The next judge that asks gets it.",
        form=PlainForm,
        when=lambda run: judging.failed_judgings(run).exists(),
    )
    def judge_again(self, request: OperationRequest, run: Run) -> str:
        judging.judge_again(request.actor, run, request.now)
        return "The run waits for a judge."

    @operation(
        "Change track",
        "It is then ranked in that track, whatever resources it declares.",
        form=TrackForm,
        when=lambda run: run.task.challenge.has_tracks and run.status != Status.INVALID,
    )
    def reclassify(self, request: OperationRequest, run: Run) -> str:
        track = "" if request["track"] == DECLARED_TRACK else request["track"]
        interventions.reclassify(request.actor, run, track, request.now, request.reason)
        return "The run's track is changed."

    @operation(
        "Reinstate",
        "It counts again.",
        form=ToldReasonForm,
        when=lambda run: was_taken_out(run) and can_be_scored(run),
    )
    def reinstate(self, request: OperationRequest, run: Run) -> str:
        interventions.reinstate(request.actor, run, request.now, request.reason)
        return "The run is reinstated."

    @operation(
        "Give back its slot",
        "The run no longer counts, and the team can submit another while its window is open. Reinstate undoes it.",
        form=ToldReasonForm,
        when=lambda run: run.slot,
        danger=True,
    )
    def give_back(self, request: OperationRequest, run: Run) -> str:
        request.confirm("The team cannot submit another run", of_giving_back(run, request.now))
        interventions.give_back_slot(request.actor, run, request.now, request.reason)
        return "The slot is free."

    @operation(
        "Disqualify",
        "The run no longer ranks, and keeps its slot. Published results change only with a new edition.",
        form=ToldReasonForm,
        when=lambda run: run.status in CAN_BE_DISQUALIFIED,
        danger=True,
    )
    def disqualify(self, request: OperationRequest, run: Run) -> str:
        interventions.disqualify(request.actor, run, request.now, request.reason)
        return "The run is disqualified."

    @operation(
        "Remove this baseline",
        "Its file and its scores are deleted for good. This is refused once published results show it.",
        when=lambda run: run.team_id is None,
        danger=True,
    )
    def remove(self, request: OperationRequest, run: Run) -> HttpResponse:
        remove_baseline(request.actor, run, request.now, request.reason)
        return request.done("The baseline is removed.", admin_url("run-list", request.challenge))


def _upload(request: OperationRequest, team: Team | None, message: str) -> HttpResponse:
    """Add the form's run for a team, or with no team as a baseline, and go to the run's page."""
    form: Any = request.form
    run = interventions.upload_as_organizer(
        request.actor, request["task"], team, form.upload(), request.now, request.reason
    )
    return request.done(message, admin_url("run", request.challenge, run.pk))

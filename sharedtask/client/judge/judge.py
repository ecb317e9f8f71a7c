"""Claims a task's runs one by one, has the script score each, and reports to the site."""

import argparse
import hashlib
import json
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from threading import Event, Thread
from typing import Any

import httpx

from scoring import Limits, NamedFile
from scoring.inputs.sources import Source
from scoring.measures.outside import OutsideScore
from scoring.wording import listing, pluralize
from sharedtask.client.connection import Connection, Failure, Refused, TemporaryFailure
from sharedtask.client.judge.scores import NotScored, read_scores
from sharedtask.client.judge.script import end_of_output, run_script
from sharedtask.client.judge.workspace import remove, unpack
from sharedtask.client.terminal import say, warn

Json = dict[str, Any]

IDLE_SECONDS = 3
OUTAGE_SECONDS = 30
PROGRESS_SECONDS = 60


class ClaimLost(Exception):
    """The site has given the run to another judge, or its gold has changed."""


class Judge:
    """One run of the command. `folder` is its private folder. A `task` below is the site's description of it."""

    def __init__(self, connection: Connection, options: argparse.Namespace, folder: Path) -> None:
        self.connection = connection
        self.options = options
        self.folder = folder
        self.job = folder / "job"
        self.log = self.job / "output.log"
        self.route = f"tasks/{options.task}/judge/"
        self.scored = 0
        self.failed = 0
        self._already_said: set[str] = set()

    def try_file(self, path: Path) -> int:
        """Score a local run and print what the script printed and its scores. Return the exit status."""
        task = self._request("GET", self.route, params={"measures": self.options.measures})
        try:
            scores = self._score(task, path, task["measures"], lambda: None)
        except NotScored as error:
            self._show_output()
            warn(f"error: {error}")
            return 1
        self._show_output()
        say(f"{path.name}: {_in_words(scores)}. Nothing was sent.")
        return 0

    def work(self) -> int:
        """Judge runs until stopped or, with --once, until none is left. Return the exit status."""
        while True:
            try:
                waiting = self._judge_next()
            except TemporaryFailure as failure:
                if self.options.once:
                    raise
                warn(f"{failure} This judge goes on in {OUTAGE_SECONDS} s.")
                time.sleep(OUTAGE_SECONDS)
                continue
            if self.options.once and not waiting:
                say(f"Nothing is left. Scored: {self.scored}. Not scored: {self.failed}.")
                return 1 if self.failed else 0

    def _judge_next(self) -> int:
        """Judge a run if one is free, or else pause. Return how many were waiting before."""
        version = self.options.scorer_version
        asked = {"host": socket.gethostname(), "scorer_version": version, "measures": self.options.measures}
        task = self._request("POST", f"{self.route}claims/", json=asked)
        waiting: int = task["waiting"]
        self._warn_of_other_versions(task)
        if task["claim"]:
            self._judge(task, task["claim"])
            return waiting
        if waiting:
            self._say_once(f"Waiting for {pluralize(waiting, 'run')} that other judges or the site's worker have.")
        elif self.options.once:
            return 0
        else:
            self._say_once("Waiting for runs. Stop with Ctrl-C.")
        time.sleep(IDLE_SECONDS)
        return waiting

    def _judge(self, task: Json, claim: Json) -> None:
        title = f"Run {claim['run']}"
        say(f"{title}: scoring ({task['waiting']:,} to go)")
        try:
            with self._lease(claim, task["lease_seconds"]) as require_claim:
                self._score_and_report(task, claim, require_claim)
        except ClaimLost as lost:
            warn(f"{title}: {lost}")
            self._give_up(claim)
        except BaseException:
            self._give_up(claim)
            raise
        finally:
            remove(self.job)

    def _score_and_report(self, task: Json, claim: Json, require_claim: Callable[[], None]) -> None:
        title = f"Run {claim['run']}"
        started = time.monotonic()
        self.job.mkdir()
        upload = self.job / "upload"
        self._download(f"tasks/{self.options.task}/runs/{claim['run']}/file/", claim["file"], upload)
        try:
            with upload.open("rb") as content:
                scores = self._score(task, NamedFile(claim["file"]["name"], content), claim["measures"], require_claim)
            self._send_scores(claim, scores)
        except NotScored as error:
            self._show_output()
            answer = self._report(claim, "failed", cause=str(error)[:5000], output=end_of_output(self.log))
            self.failed += 1
            slot = " Its team has the slot back." if answer["state"] == "taken_out" else ""
            warn(f"{title}: not scored. {error}{slot}")
            return
        self.scored += 1
        say(f"{title}: {_in_words(scores)} in {time.monotonic() - started:.1f} s")

    def _score(
        self, task: Json, run: Source, measures: list[str], require_claim: Callable[[], None]
    ) -> dict[str, OutsideScore]:
        """Lay out the folders afresh, so that nothing passes from one run to the next, and run the script."""
        inputs = self.job / "input"
        output = self.job / "output"
        output.mkdir(parents=True)
        known_limits = {name: size for name, size in task["limits"].items() if hasattr(Limits, name)}
        limits = Limits(**known_limits)
        self._unpack_gold(task["gold"], inputs / "ref", limits.for_dataset())
        keep = list(task["expected"])
        if len(task["gold"]) > 1:
            keep += [f"{gold['dataset']}/" for gold in task["gold"]]
        for warning in unpack(run, inputs / "res", limits, keep):
            warn(f"warning: {warning}")

        started = last_said = time.monotonic()

        def each_second() -> None:
            nonlocal last_said
            require_claim()
            if time.monotonic() - last_said >= PROGRESS_SECONDS:
                last_said = time.monotonic()
                say(f"  The script has run for {(last_said - started) / 60:.0f} min.")

        run_script([*self.options.command, str(inputs), str(output)], self.log, self.options.timeout, each_second)
        scores, others = read_scores(output, measures)
        unused = [name for name in others if name not in task["measures"]]
        if unused:
            self._say_once(f"The script also gives {listing(unused)}, which this judge was not asked for.")
        return scores

    def _unpack_gold(self, versions: list[Json], target: Path, limits: Limits) -> None:
        """Unpack each dataset, which is downloaded only once. Several get a folder each."""
        for version in versions:
            stored = self.folder / f"gold-{version['id']:d}"
            if not stored.exists():
                say(f"Downloading the gold: {version['dataset']}, version {version['version']}")
                self._download(f"{self.route}gold/{version['id']:d}/", version["file"], stored)
            folder = target if len(versions) == 1 else target / Path(version["dataset"]).name
            try:
                with stored.open("rb") as content:
                    unpack(NamedFile(version["file"]["name"], content), folder, limits)
            except NotScored as error:  # No run is to blame.
                raise Failure(f"The gold of dataset {version['dataset']} cannot be used. {error}") from None

    def _download(self, route: str, file: Json, target: Path) -> None:
        partial = target.with_suffix(".part")

        def attempt() -> None:
            digest = hashlib.sha256()
            with self.connection.http.stream("GET", route) as response, partial.open("wb") as written:
                if not response.is_success:
                    self.connection.read_json(response)
                for chunk in response.iter_bytes():
                    digest.update(chunk)
                    written.write(chunk)
            if digest.hexdigest() != file["sha256"]:
                raise TemporaryFailure(f"{file['name']} arrived damaged.")

        self.connection.with_retries(attempt)
        partial.replace(target)

    @contextmanager
    def _lease(self, claim: Json, seconds: float) -> Iterator[Callable[[], None]]:
        """Keep renewing the claim during the block. Give a function that raises `ClaimLost` once it is lost."""
        finished = Event()
        losses: list[str] = []

        def keep_renewing() -> None:
            while not finished.wait(seconds / 4):
                try:
                    self.connection.request_json("POST", self._route_of(claim), json={"outcome": "working"}, timeout=10)
                except Refused as refused:
                    losses.append(str(refused))
                    return
                except (httpx.RequestError, Failure):
                    continue  # The next try may still be in time.

        def require_claim() -> None:
            if losses:
                raise ClaimLost(losses[0])

        Thread(target=keep_renewing, daemon=True).start()
        try:
            yield require_claim
        finally:
            finished.set()

    def _send_scores(self, claim: Json, scores: dict[str, OutsideScore]) -> None:
        content = json.dumps({name: asdict(score) for name, score in scores.items()})
        try:
            self._report(claim, "scored", {"scores": ("scores.json", content)}, output=end_of_output(self.log))
        except Refused as refused:
            if refused.status in (400, 413):
                raise NotScored(str(refused)) from None
            raise

    def _report(self, claim: Json, outcome: str, files: Json | None = None, **fields: str) -> Json:
        try:
            return self._request("POST", self._route_of(claim), data={"outcome": outcome, **fields}, files=files)
        except Refused as refused:
            if refused.status in (404, 409):
                raise ClaimLost(str(refused)) from None
            raise

    def _give_up(self, claim: Json) -> None:
        """Free the run for the next judge. If the site cannot be told, the lease runs out by itself."""
        with suppress(httpx.RequestError):
            self.connection.http.post(self._route_of(claim), json={"outcome": "given_up"}, timeout=5)

    def _route_of(self, claim: Json) -> str:
        return f"{self.route}claims/{claim['id']:d}/"

    def _request(self, method: str, route: str, **arguments: Any) -> Json:
        def attempt() -> Json:
            return self.connection.request_json(method, route, **arguments)

        return self.connection.with_retries(attempt)

    def _warn_of_other_versions(self, task: Json) -> None:
        own = self.options.scorer_version
        for name in task["measures"]:
            in_use = task["scorer_versions"].get(name, own)
            if in_use != own:
                self._say_once(
                    f"The scores of {name} are from scorer version “{in_use}”, and this is “{own}”. Every run is "
                    "scored again, and no score changes until an organizer applies the correction."
                )

    def _say_once(self, text: str) -> None:
        if text not in self._already_said:
            self._already_said.add(text)
            say(text)

    def _show_output(self) -> None:
        if output := end_of_output(self.log):
            warn(output)


def _in_words(scores: dict[str, OutsideScore]) -> str:
    parts = []
    for name, score in scores.items():
        documents = f" (over {pluralize(len(score.values), 'document')})" if score.values else ""
        parts.append(f"{name} {score.total:.6g}{documents}")
    return ", ".join(parts)

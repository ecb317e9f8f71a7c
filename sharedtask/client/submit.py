"""`sharedtask submit` uploads or checks a run, and prints the site's answer."""

import hashlib
import json
import os
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from typing import IO, Any

import httpx

from scoring import Problem
from scoring.cli.terminal import show_problems
from scoring.limits import MB
from scoring.wording import listing, pluralize, size_in_words
from sharedtask.client.connection import Connection, Failure, Refused, TemporaryFailure
from sharedtask.client.packing import pack
from sharedtask.client.terminal import say, transfer_bar, warn

HEADLINES = {
    "counted": "The run is counted, in slot {slot}.",
    "unofficial": "The run is unofficial: it is scored, and does not rank.",
    "disqualified": "The run is disqualified: {status_reason}",
}
PREFER_ASYNC = {"Prefer": "respond-async"}
# The pauses between asking after an upload that waits, in seconds.
FIRST_WAIT = 0.5
LONGEST_WAIT = 10.0
LONGEST_RETRY_AFTER = 60.0


def submit(connection: Connection, options: Namespace) -> int:
    """Send the run, and return the exit status: 0 if it was accepted or, with --check, is valid."""
    if options.check:
        route = f"tasks/{options.task}/check/"
        fields = {}
    else:
        route = f"tasks/{options.task}/runs/"
        fields = _form_fields(connection, options)
    with tempfile.TemporaryFile() as content:
        name = pack(options.path, content)
        size = content.seek(0, os.SEEK_END)
        content.seek(0)
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
        if size > MB:
            _check_size_limit(connection, options.task, size)
        try:
            response, body = connection.with_retries(lambda: _send(connection, route, fields, name, content, size))
            if response.status_code == 202:
                _show_ticket(body, options.json)
                response, body = _wait_for_outcome(connection, response, body["url"])
        except Refused as refusal:
            has_details = "problems" in refusal.body or "sha256" in refusal.body
            if not has_details and not options.json:
                raise
            _show(connection, refusal.body, str(refusal), options.json)
            return 1
    if options.check and body.get("ok"):
        headline = f"The run is valid, and answers {pluralize(body['documents'], 'document')}. Nothing was submitted."
        _show(connection, body, headline, options.json)
        return 0
    return _report_receipt(connection, response, body, sha256, options.json)


def _show_ticket(ticket: dict[str, Any], as_json: bool) -> None:
    """Say at once that the file is safe. With --json that goes to standard error, which leaves one JSON document."""
    show = warn if as_json else say
    show(f"The site has the file, received {ticket['received_at']}, with SHA-256 {ticket['sha256']}.")
    show("Its time is fixed. Waiting for the check, which goes on even if you stop this command.")


def pause_before_asking(times_asked: int, retry_after: str) -> float:
    """Return the seconds to wait before asking after an upload. They grow, and a site with a backlog may want more."""
    own_pause = min(FIRST_WAIT * 2.0 ** min(times_asked, 10), LONGEST_WAIT)
    if retry_after.isdecimal() and int(retry_after) > 1:
        return max(own_pause, min(int(retry_after), LONGEST_RETRY_AFTER))
    return own_pause


def _wait_for_outcome(
    connection: Connection, response: httpx.Response, path: str
) -> tuple[httpx.Response, dict[str, Any]]:
    """Ask after an upload until it is settled. Return the response and its JSON, or raise its refusal."""
    url = connection.http.base_url.copy_with(path=path)  # Only a path, so the token goes to no other host.

    def ask() -> tuple[httpx.Response, dict[str, Any]]:
        response = connection.http.get(url)
        return response, connection.read_json(response)

    times_asked = 0
    while True:
        time.sleep(pause_before_asking(times_asked, response.headers.get("Retry-After", "")))
        response, body = connection.with_retries(ask)
        if response.status_code != 202:
            return response, body
        times_asked += 1


def _report_receipt(
    connection: Connection, response: httpx.Response, body: dict[str, Any], sha256: str, as_json: bool
) -> int:
    """Print the receipt, once it is known to be for the bytes that were sent. Return the exit status."""
    if "sha256" not in body:
        raise connection.not_a_site(response)
    if body["sha256"] != sha256:
        raise Failure(f"The file changed on its way. Withdraw it at {connection.site}{body['page']} and send it again.")
    headline = HEADLINES.get(body["status"], "The run is {status}.").format_map(body)
    if response.status_code == 200:
        headline += "\nThe site already had exactly this file. Here is its first receipt; nothing was changed."
    if body.get("declaration_ignored"):
        headline += "\nThe resources that you declared this time were not recorded. To change them, withdraw it first."
    _show(connection, body, headline, as_json)
    return 0 if body["status"] in ("counted", "unofficial") else 1


def _form_fields(connection: Connection, options: Namespace) -> dict[str, Any]:
    """What is sent beside the file: the run's name and the description of its system."""
    answers: dict[str, list[str]] = {}
    for question, answer in options.answers:
        answers.setdefault(question, []).append(answer)
    return {
        "name": options.name,
        "description": options.description,
        "resources": _resource_ids(connection, options.resources),
        "private_resources": options.private_resources,
        "answers": json.dumps(answers),
    }


def _resource_ids(connection: Connection, wanted: list[str]) -> list[str]:
    """The ids of resources that were given by id or by name."""
    ids = [each for each in wanted if each.isdecimal()]
    names = [each for each in wanted if not each.isdecimal()]
    listed = connection.list_all("resources/") if names else []
    for name in names:
        found = [str(each["id"]) for each in listed if each["name"].casefold() == name.casefold()]
        if len(found) != 1:
            known = listing((f"{each['name']} ({each['id']})" for each in listed), 30) or "nothing"
            trouble = "Several resources are" if found else "No resource is"
            raise Failure(f"{trouble} named “{name}”. Give an id. The list has: {known}.")
        ids += found
    return ids


def _check_size_limit(connection: Connection, task: str, size: int) -> None:
    """Fail before sending a run that is over the task's limit. If the site does not answer at once, go ahead.

    A server may hang up on a body that is too large, which would look like a broken connection.
    """
    with suppress(httpx.RequestError, TemporaryFailure):
        response = connection.http.get(f"tasks/{task}/", timeout=3)
        limit = connection.read_json(response).get("max_upload_bytes", size)
        if size > limit:
            sizes = f"The run has {size_in_words(size)}, and the site takes {size_in_words(limit)}."
            raise Failure(f"{sizes} Send only the annotation files.")


def _send(
    connection: Connection, route: str, fields: dict[str, Any], name: str, content: IO[bytes], size: int
) -> tuple[httpx.Response, dict[str, Any]]:
    """Upload the file once, with a progress bar. Return the response and its JSON."""
    with transfer_bar() as bar:
        watched = bar.wrap_file(content, size, description=f"Sending {name}")  # type: ignore[arg-type]
        response = connection.http.post(route, data=fields, files={"file": (name, watched)}, headers=PREFER_ASYNC)
    return response, connection.read_json(response)


def _show(connection: Connection, body: dict[str, Any], headline: str, as_json: bool) -> None:
    """Print the site's answer: as JSON, or as its problems, the headline and the receipt if there is one."""
    if as_json:
        print(json.dumps(body, indent=2))
        return
    problems = [
        Problem(problem["severity"], problem["file"], problem["line"], problem["message"], problem["kind"])
        for problem in body.get("problems", [])
    ]
    show_problems(problems, stderr=False)
    say(headline)
    if "sha256" not in body:
        return
    facts = {
        "Run": f"{body['id']} ({body['name'] or body['file_name']})",
        "Received": body["received_at"],
        "SHA-256": body["sha256"],
        "Track": body["track"],
    }
    facts |= _score_facts(body)
    facts["Receipt"] = connection.site + body["page"]
    for label, fact in facts.items():
        say(f"  {label:<9} {fact}")


def _score_facts(receipt: dict[str, Any]) -> dict[str, str]:
    """Return the line about a run's score, by its label, or nothing if the receipt has no score."""
    is_f1 = receipt.get("measure", "f1") in ("f1", "micro-f1")  # A site of release 0.1 names no measure.
    score = receipt.get("score", receipt.get("f1"))
    if is_f1 and score is not None:
        return {"F1": f"{score:.4f}"}
    if "score" not in receipt:
        return {}
    if score is None:
        return {"Score": f"{receipt['measure']} is undefined for this run, so it is not ranked"}
    direction = "higher" if receipt["higher_is_better"] else "lower"
    return {"Score": f"{score:.4f} ({receipt['measure']}; {direction} is better)"}

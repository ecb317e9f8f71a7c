"""The definition files of release 0.1 load, and mean what they meant: as `dump` writes them and the API shows them."""

import io
import tomllib

import pytest
from django.core.management import call_command
from django.test import Client

from tests.compatibility.pins import RELEASE, assert_as_recorded, without

DEFINITIONS = RELEASE / "definitions"
# The site's own wording, and what depends on the database's sequences.
NOT_FROM_THE_FILE = {"next_step", "guide", "example", "id"}


def load_and_dump(path, folder):
    slug = tomllib.loads(path.read_text(encoding="utf-8"))["slug"]
    call_command("load", path)
    call_command("dump", slug, folder)
    return tomllib.loads((folder / "challenge.toml").read_text(encoding="utf-8"))


def administrator():
    """A client of the API that also sees drafts."""
    printed = io.StringIO()
    call_command("adduser", "admin@example.org", "--admin", stdout=printed)
    return Client(headers={"Authorization": f"Token {printed.getvalue().splitlines()[-1]}"})


@pytest.mark.parametrize("name", ["i2b2-2010", "n2c2-2022", "manual", "every-key"])
def test_a_definition_means_the_same(db, clock, tmp_path, name):
    dumped = load_and_dump(DEFINITIONS / name / "challenge.toml", tmp_path)
    api = administrator()
    answers = {}
    for route in ["", "agreements/", "releases/", *(f"tasks/{task}/" for task in dumped["tasks"])]:
        response = api.get(f"/api/v1/challenges/{dumped['slug']}/{route}")
        assert response.status_code == 200, route
        answers[route] = without(NOT_FROM_THE_FILE, response.json())
    assert_as_recorded(f"definition-{name}", {"dump": without({"path"}, dumped), "api": answers})


def test_keys_that_are_left_out_keep_their_defaults(db, clock, tmp_path):
    left_out = load_and_dump(DEFINITIONS / "defaults/challenge.toml", tmp_path / "left-out")
    spelled_out = load_and_dump(DEFINITIONS / "defaults/spelled-out.toml", tmp_path / "spelled-out")
    assert without({"slug"}, left_out) == without({"slug"}, spelled_out)

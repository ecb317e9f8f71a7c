"""Each installed format, hosted from its release to its leaderboard."""

import io

import pytest

import scoring
from challenge.refusals import Invalid
from tests.organizer import zipped
from tests.world import client_of, lead_of, named, work

pytestmark = [pytest.mark.one_database, pytest.mark.slow]

DEFINITION = """
slug = "any"
status = "public"
[milestones]
open = 2027-05-01T09:00:00
due = "open + 24h"
[datasets.test]
path = "test"
[datasets.copy]
path = "test"
[releases.texts]
datasets = ["test"]
files = ["txt"]
at = "open"
[releases.gold]
datasets = ["copy"]
files = ["txt", "{kind}"]
at = "due"
[tasks.main]
format = "{name}"
datasets = ["test"]
opens = "open"
due = "due"
results = "due"
"""


@pytest.mark.parametrize("name", sorted(scoring.available_formats()))
def test_a_format_is_hosted(site, tmp_path, name):
    kind, sample = scoring.get_format(name).run_kind, scoring.get_format(name).sample
    (tmp_path / "test").mkdir()
    for file, content in sample.gold.items():
        (tmp_path / "test" / file).write_text(content, encoding="utf-8")
    (tmp_path / "challenge.toml").write_text(DEFINITION.format(name=name, kind=kind))
    world = site.load(tmp_path / "challenge.toml")
    with pytest.raises(Invalid, match="Release “gold” would hand out the answers to task “main”"):
        world.reload(('at = "due"', 'at = "open"'))

    world.go("open")
    client = client_of(lead_of(world.team("Heron")))
    released = scoring.NamedFile("texts.zip", io.BytesIO(client.get(world.url("releases/texts/download/")).getvalue()))
    assert scoring.describe_dataset(released).kinds == {"txt"}
    assert f"sharedtask validate {name} TEXTS RUN" in client.get(world.url("tasks/main/")).text
    if len(sample.run) == 1:
        ((file, content),) = sample.run.items()
        upload = named(content.encode(), file)
    else:
        upload = named(zipped(sample.run).getvalue())
    receipt = client.post(world.url("tasks/main/"), {"file": upload}).url

    world.go("due")
    work()
    (row,) = client.get(world.api("tasks/main/leaderboard/")).json()["tracks"]["all"]
    if sample.counts is None:
        measure = scoring.load_gold(name, tmp_path / "test").score_itself().measure
        assert sample.scores
        for key, stated in sample.scores.items():
            assert measure.show(row["scores"][key]) == measure.show(stated)
        assert measure.show(row["score"]) in client.get(receipt).text
        return
    gold, predicted, correct = sample.counts
    assert (row["precision"], row["recall"]) == pytest.approx((correct / predicted, correct / gold))
    assert f"{row['f1']:.4f}" in client.get(receipt).text

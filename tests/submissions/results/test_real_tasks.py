"""Two real shared tasks on the site: their teams' files, uploaded as they are, give the published leaderboards."""

import pytest

from tests.world import api_of, client_of, lead_of, named, work

pytestmark = [pytest.mark.one_database, pytest.mark.slow]

DEFINITION = """
slug = "real"
status = "public"

[milestones]
start = 2027-05-01T09:00:00
due = "start + 24h"

[datasets.test]
{dataset}

[tasks.main]
format = "{format}"
datasets = ["test"]
opens = "start"
due = "due"
results = "due"
"""
WMT22_BLEU = {"TAL-SJTU": "30.41", "TartuNLP": "29.89", "HuaweiTSC": "23.43", "Liv4ever": "23.34", "NiuTrans": "13.03"}
WNUT17_F1 = {
    "uh_ritual": "0.4186",
    "spinningbytes": "0.4078",
    "sjtu_adapt": "0.4042",
    "arcada": "0.3998",
    "flytxt": "0.3835",
    "mic-cis": "0.3706",
    "drexel_cci": "0.2630",
}
PARALLEL_LINES = 'lines = true\ninputs = ["source.txt"]\nanswers = ["reference.txt"]'


@pytest.mark.parametrize(
    ("case", "format", "gold", "parts", "published", "method"),
    [
        ("texts-wmt22", "texts", "gold", PARALLEL_LINES, WMT22_BLEU, "BLEU (higher is better) over 420 segments"),
        ("conll-wnut17", "conll", "gold.conll", "", WNUT17_F1, "F1 (higher is better) over 1,287 sentences"),
    ],
    ids=["wmt22", "wnut17"],
)
def test_the_public_leaderboard_has_the_published_figures(site, cases, case, format, gold, parts, published, method):
    definition = site.folder / "challenge.toml"
    definition.write_text(DEFINITION.format(format=format, dataset=f"path = '{cases / case / gold}'\n{parts}"))
    world = site.load(definition)
    world.go("start")
    for path in sorted((cases / case / "runs").iterdir()):
        client = api_of(lead_of(world.team(path.stem)))
        response = client.post(world.api("tasks/main/runs/"), {"file": named(path.read_bytes(), path.name)})
        assert response.json()["status"] == "counted"
    world.go("due")
    work()

    rows = client_of(None).get(world.api("tasks/main/leaderboard/")).json()["tracks"]["all"]
    assert [row["team"] for row in rows] == list(published)
    page = client_of(None).get(world.url("tasks/main/results/")).text
    assert method in page
    for figure in published.values():
        assert f'primary">{figure}<' in page

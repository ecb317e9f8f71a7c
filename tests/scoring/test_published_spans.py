"""Real runs of real tasks get the figures that their organizers published."""

import pytest

import scoring

WNUT_2017 = {
    "uh_ritual": 0.4186,
    "spinningbytes.txt": 0.4078,
    "sjtu_adapt.txt": 0.4042,
    "arcada": 0.3998,
    "flytxt": 0.3835,
    "mic-cis.txt": 0.3706,
    "drexel_cci": 0.2630,
}


def test_wnut_2017(cases):
    gold = scoring.load_gold("conll", cases / "conll-wnut17/gold.conll")
    scores = {team: gold.score(cases / "conll-wnut17/runs" / team).overall.f1 for team in WNUT_2017}
    assert scores == pytest.approx(WNUT_2017, abs=5e-5)


@pytest.mark.parametrize("kind", ["brat", "xml"])
def test_meddocan(cases, kind):
    folder = cases / "entities-meddocan" / kind
    result = scoring.score(f"{kind}-entities", folder / "gold", folder / "run")
    assert (result.overall.f1, result.secondary["untyped"].f1) == pytest.approx((0.1983, 0.2017), abs=5e-5)
    assert "text-differs" not in {problem.kind for problem in result.problems}

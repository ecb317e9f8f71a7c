from pathlib import Path

import pytest

from tests.migrated import migrated_home
from tests.processes import ROOT
from tests.sharedtask.operations.seed import Stage

QUICK = {"JOB_LEASE_SECONDS": 2, "ROUND_SECONDS": 0.2, "STOP_SECONDS": 3}


@pytest.fixture(scope="session")
def shared_stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stage")
    (folder / "faults").mkdir()
    path = f"{ROOT}:{Path(__file__).parent / 'faulty_scorer'}"
    with migrated_home(folder, PYTHONPATH=path, SCORER_FAULTS=folder / "faults", **QUICK) as home:
        yield Stage(home, teams=30)


@pytest.fixture
def stage(shared_stage):
    """One home for many tests, each with teams of its own. The servers that a test starts end with it."""
    home = shared_stage.home
    kept = home.cleanup.pop_all()
    with home:
        yield shared_stage
    home.cleanup = kept

import json
import os
import subprocess
import sys

import pytest

import scoring
from scoring.formats import BUILT_IN, STANDOFF_KINDS
from tests.scoring.helpers import BRAT, ROOT

EXAMPLE = ROOT / "examples/sharedtask-keywords"


def python(*arguments, path, cwd=None):
    environment = {**os.environ, "PYTHONPATH": str(path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run([sys.executable, *arguments], env=environment, cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The example, built into a wheel and installed into a folder of its own, with no network."""
    folder = tmp_path_factory.mktemp("plug-in")
    offline = ["--offline", "--no-cache", "--no-build-isolation", "--no-deps", "--python", sys.executable]
    done = python("-m", "uv", "pip", "install", *offline, "--target", folder, EXAMPLE, path="")
    assert done.returncode == 0, done.stderr
    return folder


def test_the_example_passes_the_contract(installed, tmp_path):
    (tmp_path / "test_keywords.py").write_text((EXAMPLE / "test_keywords.py").read_text())
    done = python("-m", "pytest", "-q", path=installed, cwd=tmp_path)
    assert done.returncode == 0, done.stdout


def test_the_example_scores_from_the_command_line(installed, tmp_path):
    for name, content in {"a.txt": "Bees visit clover.", "a.key": "bees\nclover", "run/a.key": "Bees"}.items():
        path = tmp_path / (name if "/" in name else f"gold/{name}")
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    done = python("-m", "scoring", "score", "keywords", "gold", "run", "--json", path=installed, cwd=tmp_path)
    assert json.loads(done.stdout)["overall"]["recall"] == 0.5


def test_a_broken_plug_in_stops_only_itself(tmp_path):
    record = tmp_path / "broken-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[sharedtask.formats]\nbroken = not_installed:Format\n")
    done = python("-m", "scoring", "score", "broken", "gold", "run", path=tmp_path)
    assert done.returncode == 2
    assert "cannot be loaded: No module named 'not_installed'" in done.stderr
    done = python("-c", f"import scoring; print(scoring.describe_dataset({str(BRAT / 'gold')!r}).ok)", path=tmp_path)
    assert done.stdout == "True\n"


def test_the_table_of_built_in_formats_agrees_with_their_classes():
    assert [format.name for format in BUILT_IN.values()] == list(BUILT_IN)
    standoff = [format for format in BUILT_IN.values() if issubclass(format, scoring.StandoffFormat)]
    assert {format.run_kind for format in standoff} == STANDOFF_KINDS


def test_the_built_in_formats_can_be_imported_from_their_package():
    for format in BUILT_IN.values():
        assert getattr(scoring.formats, format.__name__) is format
    assert not hasattr(scoring.formats, "NoSuchFormat")

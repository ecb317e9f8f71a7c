"""The example plug-in of release 0.1 still works. Each test is a new process, since plug-ins are found only once."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.compatibility.pins import RELEASE, write_files


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder where the plug-in is laid out as pip would install it."""
    for source in (RELEASE / "plug-in").glob("*.py.txt"):
        (tmp_path / source.stem).write_bytes(source.read_bytes())
    project = tomllib.loads((RELEASE / "plug-in/pyproject.toml").read_text())["project"]
    ((group, points),) = project["entry-points"].items()
    metadata = {
        "METADATA": f"Name: {project['name']}\nVersion: {project['version']}\n",
        "entry_points.txt": f"[{group}]\nkeywords = {points['keywords']}\n",
    }
    write_files(tmp_path / "sharedtask_keywords-1.0.dist-info", metadata)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(*words):
        done = subprocess.run([sys.executable, *words], env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_it_passes_the_contract(python):
    assert " passed" in python("-m", "pytest", "-q", "test_keywords.py")


def test_it_scores_through_python_m_scoring(python, tmp_path):
    write_files(tmp_path, {"gold/a.txt": "Bees visit clover.", "gold/a.key": "bees\nclover", "run/a.key": "Bees"})
    score = json.loads(python("-m", "scoring", "score", "keywords", "gold", "run", "--json"))
    assert score["signature"] == "keywords|v1"
    assert (score["overall"]["precision"], score["overall"]["recall"]) == (1, 0.5)

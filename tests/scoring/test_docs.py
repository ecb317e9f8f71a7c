"""The examples in the engine's pages do what the pages say."""

import os
import re
import subprocess
import sys

import pytest

from scoring.contract import FormatContract
from scoring.formats import BUILT_IN
from tests.scoring.helpers import ROOT


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text("utf-8"))


@pytest.mark.parametrize(
    "page", ["scoring.md", "measures.md", "significance.md", *(f"formats/{name}.md" for name in BUILT_IN)]
)
def test_commands_print_what_is_shown(page, tmp_path):
    (script,), (shown,) = blocks(page, "sh"), blocks(page, "text")
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    environment = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(shown.splitlines()) <= set(done.stdout.splitlines())


def test_the_python_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks("python.md", "python")), {})
    assert "By event density" in capsys.readouterr().out


def test_the_plug_in_is_shown_as_it_is():
    files = [ROOT / "examples/sharedtask-keywords" / name for name in ("sharedtask_keywords.py", "test_keywords.py")]
    assert blocks("adding-a-format.md", "python")[:2] == [path.read_text() for path in files]


class TestTheOneFileExample(FormatContract):
    format_name = "meanings"

    @pytest.fixture(autouse=True)
    def installed(self, monkeypatch):
        names = {}
        exec(blocks("adding-a-format.md", "python")[2], names)
        monkeypatch.setitem(BUILT_IN, "meanings", names["Meanings"])

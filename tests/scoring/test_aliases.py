import subprocess
import sys
from importlib import import_module

import pytest

import scoring
from scoring.aliases import MOVED_MODULES


@pytest.mark.parametrize(("old", "new"), MOVED_MODULES.items())
def test_an_old_path_gives_the_very_module_that_it_moved_to(old, new):
    module = import_module(old)
    assert module is import_module(new)
    assert module.__spec__.name == new


def test_old_paths_work_in_every_form_of_import_and_load_nothing_until_then():
    script = """
import sys, scoring
assert not {"numpy", "rich", "tarfile", "argparse"} & set(sys.modules)
assert scoring.counts.Counts is scoring.Counts
assert scoring.readers.brat_scheme.parse_scheme
from scoring import tasks
from scoring.readers.i2b2 import I2b2Format
import scoring.readers.brat
assert tasks.Gold is scoring.Gold
assert issubclass(scoring.available_formats()["i2b2-concepts"], I2b2Format)
assert issubclass(scoring.available_formats()["brat-events"], scoring.readers.brat.BratFormat)
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_module_that_never_existed_is_not_found():
    assert not hasattr(scoring, "nothing")
    with pytest.raises(ModuleNotFoundError):
        import_module("scoring.nothing")

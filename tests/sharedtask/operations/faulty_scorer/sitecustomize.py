"""On PYTHONPATH, this makes the real scorer misbehave on a run whose hash names a file in SCORER_FAULTS.

The file says when and how: "score hang", "score die", "check spin", "check grow" and so on.
"""

import hashlib
import os
import signal
import sys
import time
from pathlib import Path


def misbehave(event, arguments):
    if event != "open":
        return
    if sys._getframe(1).f_code.co_name != "_open_run":
        return
    action = sys._getframe(3).f_code.co_name  # The frame between them is contextlib's.
    fault = Path(os.environ["SCORER_FAULTS"], hashlib.sha256(Path(arguments[0]).read_bytes()).hexdigest())
    if not fault.exists():
        return
    when, how = fault.read_text().split()
    if when != action:
        return
    fault.with_suffix(".pid").write_text(str(os.getpid()))
    if how == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "grow":
        bytes(1 << 32)
    while fault.exists():
        if how == "hang":
            time.sleep(0.05)


if "submissions.scorer" in sys.orig_argv:
    sys.addaudithook(misbehave)

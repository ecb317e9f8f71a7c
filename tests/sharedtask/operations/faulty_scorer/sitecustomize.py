"""On PYTHONPATH, this makes the real scorer hang or die on a run whose hash names a file in SCORER_FAULTS."""

import hashlib
import os
import signal
import sys
import time
from pathlib import Path


def misbehave(event, arguments):
    if event == "open" and "/home/files/" in str(arguments[0]) and not reading:
        reading.append(True)
        fault = Path(os.environ["SCORER_FAULTS"], hashlib.sha256(Path(arguments[0]).read_bytes()).hexdigest())
        reading.clear()
        if fault.exists():
            fault.with_suffix(".pid").write_text(str(os.getpid()))
            if fault.read_text() == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            while fault.exists():
                time.sleep(0.05)


reading = []
if "submissions.scorer" in sys.orig_argv:
    sys.addaudithook(misbehave)

"""The wheel's `ridl` and `ridlc`, which must run from where they lie to find the catalog."""

import os
import signal
import sys
from pathlib import Path


def _run(name: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])


def ridl() -> None:
    _run("ridl")


def ridlc() -> None:
    _run("ridlc")

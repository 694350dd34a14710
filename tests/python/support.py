import os
import time
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BIN = Path(os.environ.get("RIDL_BIN", ROOT / "build/bin"))
PATIENCE = 30

DEPTH = "robonix/prm/camera/depth"
POSE = "robonix/hal/localization/pose"
PING = "robonix/system/debug/ping"
MOTION = "robonix/hal/base/motion_cmd"
NAVIGATE = "robonix/prm/base/navigate"
PROCESS = "test/process"


def line_with(process, text):
    seen = []
    for line in process.stdout:
        if text in line:
            return line.strip()
        seen.append(line)
    raise AssertionError(f"no line has {text!r}: {seen}")


def wait_until(is_so):
    deadline = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.001)

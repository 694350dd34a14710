"""view-camera.py TRANSPORT CAMERA: runs viewer.py, which starts the broker, and then the camera."""

import os
import signal
import subprocess
import sys
import tempfile
import time

transport, camera = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    os.environ.update(RIDL_DIR=folder, RIDL_TRANSPORT=transport, PATH="/usr/bin:/bin")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"{transport}: no frames came"))
    signal.alarm(30)
    viewer = subprocess.Popen(
        [sys.executable, "-u", "viewer.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        while not os.listdir(folder) and viewer.poll() is None:
            time.sleep(0.01)
        # So the broker and the keeper are the wheel's.
        os.environ["RIDL_AUTOSTART"] = "0"
        subprocess.run([camera, "--seconds", "0.15"], check=True, stderr=subprocess.DEVNULL)
        lines = [viewer.stdout.readline().split() for _ in range(3)]
        viewer.send_signal(signal.SIGINT)
        errors = viewer.communicate()[1]
    finally:
        viewer.kill()
    assert errors.strip().endswith("KeyboardInterrupt"), errors
    for frame, mean, size in lines:
        assert (frame, int(size)) == ("camera_optical", 640 * 480 * 4) and 0.1 < float(mean) < 20
    subprocess.run(["flock", folder, "true"], check=False)  # the broker's end
print(f"{transport}: {' '.join(lines[0])}")

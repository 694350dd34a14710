"""Sends the base to X, Y, in metres. Ctrl-C cancels."""

import argparse
import sys

import ridl

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("x", type=float)
parser.add_argument("y", type=float)
target = parser.parse_args()

try:
    with ridl.Node("com.example.operator") as node:
        base = node.connect("robonix/prm/base/navigate", "com.example.navigator")
        base.wait_for_peers(timeout=5)  # sending never waits, not even for a provider
        goal = base.send(
            header={"stamp": node.stamp(), "frame_id": "map"},
            pose={"position": (target.x, target.y, 0)},
            timeout=5,  # to be accepted; it may take any time to arrive
        )
        try:
            print("sent; Ctrl-C cancels")
            goal.result()
        except KeyboardInterrupt:
            goal.cancel()  # a request: the outcome still comes, and may even be success
            goal.result()
        print("arrived")
except ridl.Cancelled:
    print("cancelled")
    sys.exit(1)
except ridl.Error as error:
    sys.exit(str(error))

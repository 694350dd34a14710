"""Turns each depth frame into a point cloud, from shared memory to shared memory, until Ctrl-C."""

import argparse
import contextlib
import os
from pathlib import Path

import numpy as np
import ridl

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--focal-length", type=float, default=525, help="in pixels")
focal_length = parser.parse_args().focal_length

os.environ["RIDL_PATH"] = str(Path(__file__).parent)  # for points.ridl

with ridl.Node("com.example.projector") as node, contextlib.suppress(KeyboardInterrupt):
    clouds = node.provide("example/camera/points")
    for frame in node.connect("robonix/prm/camera/depth", latest_only=True):
        depth = ridl.as_image(frame)
        height, width = depth.shape
        right = (np.arange(width, dtype=np.float32) - (width - 1) / 2) / focal_length
        down = (np.arange(height, dtype=np.float32) - (height - 1) / 2) / focal_length

        with clouds.loan(room=12 * depth.size) as cloud:
            cloud.header = frame.header
            points = ridl.alloc_points(cloud, (height, width))
            np.multiply(depth, right, out=points["x"])
            np.multiply(depth, down[:, None], out=points["y"])
            points["z"] = depth

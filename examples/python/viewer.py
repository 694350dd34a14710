"""Prints each depth frame's mean, until Ctrl-C."""

import ridl

with ridl.Node("com.example.viewer") as node:
    for frame in node.connect("robonix/prm/camera/depth"):
        depth = ridl.as_image(frame)  # (480, 640) float32, a view of shared memory
        print(frame.header.frame_id, depth.mean(), frame.data.nbytes)

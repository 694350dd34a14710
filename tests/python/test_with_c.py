"""Each kind of contract, in both directions between Python and the C examples."""

import signal

import numpy as np
import pytest
import ridl
from support import DEPTH, MOTION, NAVIGATE, PATIENCE, PING, POSE, ROOT, line_with, wait_until

VELOCITY = "example/base/cmd_vel"


def test_frames_from_c_are_views_of_shared_memory(node, start):
    frames = node.connect(DEPTH, "com.example.camera")
    start("demo-camera", "--seconds", "0.05")
    frame = frames.take(PATIENCE)
    depth = ridl.as_image(frame)
    assert (depth.shape, depth.dtype, frame.header.frame_id) == ((480, 640), "f4", "camera_optical")
    assert 0.1 < depth.mean() < 20
    assert np.shares_memory(depth, frame.data) and not depth.flags.writeable
    assert ridl.info(frame)[:2] == (1, 0) and ridl.info(frame).sender == "com.example.camera"
    with open("/proc/self/maps") as maps:
        (mode,) = (
            mode
            for span, mode, *_ in map(str.split, maps)
            if depth.ctypes.data in range(*(int(end, 16) for end in span.split("-")))
        )
    assert mode == "r--s"


def test_c_reads_pythons_streams(node, start):
    camera, poses = node.provide(DEPTH), node.provide(POSE)
    consumer = start("example-pairing-consumer")
    camera.wait_for_peers(timeout=PATIENCE)
    poses.wait_for_peers(timeout=PATIENCE)
    with camera.loan(640 * 480 * 4) as image:
        image.header.stamp = (5, 0)
        ridl.alloc_image(image, 480, 640, "32FC1")[:] = 1
    poses.publish(header={"stamp": (5, 2_000_000)}, pose={"position": (1.5, -2, 0)})
    assert line_with(consumer, "frame") == "frame 1: x 1.500 m, y -2.000 m, +2.0 ms away"


def test_an_input_stream_to_c(node, start):
    wheels = node.connect(VELOCITY, "com.example.wheels")
    with pytest.raises(ridl.NoProvider, match="com.example.wheels"):
        wheels.publish()
    base = start("example-velocity-base")
    wheels.wait_for_peers(timeout=PATIENCE)
    wheels.publish(linear={"x": 0.25})
    while "dropped" in (line := line_with(base, " ")) or "providing" in line:
        wheels.publish(linear={"x": 0.25})
    assert line == "0.25 m/s, from test.node"


def test_an_input_stream_from_c(start):
    with ridl.Node("com.example.wheels") as node:
        commands = node.provide(VELOCITY, max_age=PATIENCE)
        start("example-velocity-sender", "0.75")
        command = commands.take(PATIENCE)
        assert (command.linear.x, ridl.info(command).sender) == (0.75, "com.example.joystick")


def test_queries_to_c(node, start):
    start("example-ping-server")
    assert node.connect(PING, "com.example.echo").call(data="Grüß", timeout=PATIENCE).data == "Grüß"


def test_a_query_from_c(start):
    with ridl.Node("com.example.echo") as node:
        server = node.provide(PING)
        client = start("example-ping-client", "hello")
        call = server.take(PATIENCE)
        assert call.client == "com.example.pinger"
        call.reply(data=call.request.data.upper())
        assert line_with(client, "echo") == "echo: HELLO"


def test_a_command_to_c(node, start):
    start("example-motion-cmd-server")
    base = node.connect(MOTION, "com.example.base")
    with pytest.raises(ridl.Rejected, match="was rejected: that is beyond the top speed"):
        base.call(linear={"x": 2}, timeout=PATIENCE)
    goal = base.send(linear={"x": 1})
    assert [odom.pose.pose.position.x for odom in goal] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5])
    assert goal.accepted and goal.result().message == "at rest"


def test_a_command_from_c(start):
    with ridl.Node("com.example.base") as node:
        server = node.provide(MOTION)
        client = start("example-motion-cmd-client", "0.5")
        goal = server.take(PATIENCE)
        goal.accept()
        goal.progress(pose={"pose": {"position": (goal.request.linear.x, 0, 0)}})
        goal.reply(success=True, message="there")
        assert client.communicate()[0] == "accepted\nx 0.50 m\nresult: there\n"


def test_c_cancels_pythons_goal(start):
    with ridl.Node("com.example.navigator") as node:
        server = node.provide(NAVIGATE)
        client = start("example-navigate-client", "3", "4")
        goal = server.take(PATIENCE)
        goal.accept()
        line_with(client, "accepted")
        assert not goal.cancel_asked
        client.send_signal(signal.SIGINT)
        wait_until(lambda: goal.cancel_asked)
        goal.cancelled()
        line_with(client, "cancelled")


def test_the_navigate_example_cancels_on_ctrl_c(start):
    server = start("example-navigate-server")
    client = start("python", ROOT / "examples/python/navigate.py", "300", "400")
    line_with(server, "driving to 300.00, 400.00")
    line_with(client, "Ctrl-C")
    client.send_signal(signal.SIGINT)
    line_with(server, "cancelled")
    assert client.communicate()[0] == "cancelled\n"


def test_the_point_cloud_example(node, start):
    folder = ROOT / "examples/python"
    camera = node.provide(DEPTH)
    start("python", folder / "depth_to_points.py", "--focal-length", "2")
    camera.wait_for_peers(timeout=PATIENCE)
    clouds = node.connect("example/camera/points")  # its contract comes from the live provider
    clouds.wait_for_peers(timeout=PATIENCE)
    depth = np.array([[2, 2, 2], [4, 4, np.nan]], np.float32)
    camera.publish(ridl.from_image(depth), header={"frame_id": "optical"})
    cloud = clouds.take(PATIENCE)
    assert cloud.header.frame_id == "optical"
    expected = [[[-1, -0.5, 2], [0, -0.5, 2], [1, -0.5, 2]], [[-2, 1, 4], [0, 1, 4], [np.nan] * 3]]
    np.testing.assert_array_equal(ridl.as_xyz(cloud), expected)

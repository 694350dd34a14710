"""The same work through each package. An `End` sends on one stream and receives on another."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import iceoryx2 as iox2  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
import ridl

QUEUE = 1024


class Case(NamedTuple):
    measure: str  # "latency" or "rate"
    wait: str  # "spin", "sleep" or "auto", which for iceoryx2 is "sleep"
    shape: tuple[int, int] | None = None  # of a depth frame; None: a pose

    def __str__(self) -> str:
        payload = f"depth {self.shape[1]}x{self.shape[0]}" if self.shape else "pose"
        return f"{payload}, {self.wait}"


class End(NamedTuple):
    """Both carry a number: in a pose's x, or in a frame's last pixel."""

    send: Callable[[int], None]
    receive: Callable[[], float]


def open_ridl(case: Case, own: str, other: str) -> End:
    contract: str = "robonix/prm/camera/depth" if case.shape else "robonix/hal/localization/pose"
    node = ridl.Node(own)
    queue: dict[str, Any] = {"lossless": True, "depth": QUEUE} if case.measure == "rate" else {}
    publisher = node.provide(contract, wait=case.wait)
    subscriber = node.connect(contract, other, wait=case.wait, **queue)
    publisher.wait_for_peers(timeout=30)
    subscriber.wait_for_peers(timeout=30)
    height, width = case.shape or (0, 0)

    def send_pose(number: int) -> None:
        publisher.publish(
            header={"stamp": (number, 0), "frame_id": "map"},
            pose={"position": (number, 2.0, 3.0), "orientation": (0.0, 0.0, 0.0, 1.0)},
        )

    def receive_pose() -> Any:
        return subscriber.take().pose.position.x

    def send_depth(number: int) -> None:
        with publisher.loan(4 * height * width) as image:
            image.header = {"stamp": (number, 0), "frame_id": "camera"}
            depth = ridl.alloc_image(image, height, width, "32FC1")
            depth[-1, -1] = number

    def receive_depth() -> Any:
        return ridl.as_image(subscriber.take())[-1, -1]

    return End(send_depth, receive_depth) if case.shape else End(send_pose, receive_pose)


def _payload(case: Case) -> Any:
    """A flat struct of a fixed size, which is the least work for iceoryx2."""
    fields: list[tuple[str, Any]] = [
        ("sec", ctypes.c_int32),
        ("nanosec", ctypes.c_uint32),
        ("frame_id", ctypes.c_char * 16),
    ]
    if case.shape:
        fields += [(name, ctypes.c_uint32) for name in ("height", "width", "step")]
        fields += [("encoding", ctypes.c_char * 12)]
        fields += [("pixels", ctypes.c_float * (case.shape[0] * case.shape[1]))]
    else:
        fields += [(name, ctypes.c_double) for name in ("x", "y", "z", "qx", "qy", "qz", "qw")]
    return type("Payload", (ctypes.Structure,), {"_fields_": fields})


def _open_ports(case: Case, payload: Any, own: str, other: str) -> tuple[Any, Any, Any, Any]:
    iox2.set_log_level(iox2.LogLevel.Error)
    config = iox2.config.default()
    config.global_cfg.root_path = iox2.Path.new(os.environ["RIDL_DIR"] + "-iceoryx2")
    node = iox2.NodeBuilder.new().config(config).create(iox2.ServiceType.Ipc)

    def stream(name: str) -> Any:
        builder = node.service_builder(iox2.ServiceName.new(name)).publish_subscribe(payload)
        builder = builder.max_publishers(1).max_subscribers(1)
        if case.measure == "rate":
            builder = builder.enable_safe_overflow(False).subscriber_max_buffer_size(QUEUE)
        return builder.open_or_create()

    def event(name: str) -> Any:
        return node.service_builder(iox2.ServiceName.new(name)).event().open_or_create()

    publisher = stream(own).publisher_builder()
    publisher = publisher.backpressure_strategy(iox2.BackpressureStrategy.RetryUntilDelivered)
    sleeps = case.wait != "spin"
    return (
        publisher.create(),
        stream(other).subscriber_builder().create(),
        event(own).notifier_builder().create() if sleeps else None,
        event(other).listener_builder().create() if sleeps else None,
    )


def open_iceoryx2(case: Case, own: str, other: str) -> End:
    payload = _payload(case)
    publisher, subscriber, notifier, listener = _open_ports(case, payload, own, other)
    height, width = case.shape or (0, 0)
    float32 = np.dtype("f4")

    def send_pose(number: int) -> None:
        pose = payload(number, 0, b"map", number, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0)
        publisher.loan_uninit().write_payload(pose).send()
        if notifier:
            notifier.notify()

    def receive_pose() -> Any:
        while (sample := subscriber.receive()) is None:
            if listener:
                listener.blocking_wait()
        return sample.payload().contents.x

    def send_depth(number: int) -> None:
        sample = publisher.loan_uninit()
        image = sample.payload().contents
        image.sec, image.nanosec, image.frame_id = number, 0, b"camera"
        image.height, image.width, image.step, image.encoding = height, width, 4 * width, b"32FC1"
        depth: Any = np.ndarray((height, width), float32, image.pixels)
        depth[-1, -1] = number
        sample.assume_init().send()
        if notifier:
            notifier.notify()

    def receive_depth() -> Any:
        while (sample := subscriber.receive()) is None:
            if listener:
                listener.blocking_wait()
        image = sample.payload().contents
        return np.ndarray((image.height, image.width), float32, image.pixels)[-1, -1]

    return End(send_depth, receive_depth) if case.shape else End(send_pose, receive_pose)


def open_floor(own: str, other: str) -> End:
    """No transport: the kernel's wake-up alone, with one call to send and one to receive."""
    pipes = []
    for name in (own, other):
        path = f"{os.environ['RIDL_DIR']}-{name}"
        with suppress(FileExistsError):
            os.mkfifo(path)
        pipes.append(os.open(path, os.O_RDWR))

    def send(number: int) -> None:
        os.write(pipes[0], number.to_bytes(4))

    return End(send, lambda: int.from_bytes(os.read(pipes[1], 4)))


SUBJECTS = {"ridl": open_ridl, "iceoryx2": open_iceoryx2}

"""Waiting for an endpoint in asyncio's loop, with no thread."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from typing import TypeVar

from ridl import _core
from ridl.errors import Closed

T = TypeVar("T")

# Closing an endpoint rings nothing, and another thread's wait may take a ring away.
LONGEST_SLEEP = 0.1
SHORTEST_SLEEP = 0.001


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"a time is seconds from 0 up, or None, not {timeout!r}")
        self._end = math.inf if timeout is None else time.monotonic() + timeout

    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)


class _Bell:
    """One loop's watch on one endpoint. Each ring arms it, and then every sleeper looks."""

    def __init__(self, end: _core.Endpoint, loop: asyncio.AbstractEventLoop) -> None:
        self.users = 0
        self._end = end
        self._loop = loop
        self._sleepers: set[asyncio.Future[None]] = set()
        self._fd = os.dup(end.arm()[0])  # the endpoint may close its own at any time
        self._timer: asyncio.Handle | None = None
        loop.add_reader(self._fd, self.ring)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._loop.remove_reader(self._fd)
        os.close(self._fd)

    def ring(self) -> None:
        try:
            pause = (self._end.arm()[1] - time.monotonic_ns()) / 1e9
        except Closed:
            pause = 0
        if self._timer:
            self._timer.cancel()
        pause = min(max(pause, SHORTEST_SLEEP), LONGEST_SLEEP)
        self._timer = self._loop.call_later(pause, self.ring)
        for sleeper in self._sleepers:
            _wake(sleeper)

    async def sleep(self, most: float) -> None:
        sleeper = self._loop.create_future()
        self._sleepers.add(sleeper)
        alarm = self._loop.call_later(most, _wake, sleeper) if most < LONGEST_SLEEP else None
        try:
            await sleeper
        finally:
            self._sleepers.discard(sleeper)
            if alarm:
                alarm.cancel()


def _wake(sleeper: asyncio.Future[None]) -> None:
    if not sleeper.done():
        sleeper.set_result(None)


_bells: dict[tuple[_core.Endpoint, asyncio.AbstractEventLoop], _Bell] = {}


async def until(
    end: _core.Endpoint, attempt: Callable[[], T | None], timeout: float | None
) -> T | None:
    """The first of `attempt` that is not None. Cancelling this loses nothing."""
    deadline = Deadline(timeout)
    await asyncio.sleep(0)  # or a flooded stream would starve the other tasks
    if (found := attempt()) is not None:
        return found
    key = end, asyncio.get_running_loop()
    bell = _bells[key] = _bells.get(key) or _Bell(*key)
    bell.users += 1
    try:
        bell.ring()
        while (found := attempt()) is None and (left := deadline.left()):
            await bell.sleep(left)
        return found
    finally:
        bell.users -= 1
        if not bell.users:
            _bells.pop(key).close()

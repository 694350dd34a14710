"""The consumer's end of a query or a command."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

from ridl import _core
from ridl._waiting import SHORTEST_SLEEP, Deadline, until
from ridl.discovery import Contract
from ridl.endpoint import Endpoint
from ridl.errors import Error, Full, NoProvider, Outcome, Timeout, error_for

Request = TypeVar("Request")
Progress = TypeVar("Progress")
Result = TypeVar("Result")

_ACCEPTED, _PROGRESS, _DONE = range(3)
_MOST_WAITING = 502  # a goal's acceptance, the deepest queue of progress, and its outcome
_VERBS = {
    "RIDL_FAILED": "failed",
    "RIDL_REJECTED": "was rejected",
    "RIDL_CANCELLED": "was cancelled",
}


class Pending(Generic[Progress, Result]):
    """A call that was sent, for one thread or task at a time.

    Iterating gives a goal's progress, until its outcome. Dropping it does not cancel the goal.
    """

    accepted = False
    done = False
    lost = 0
    """Progress that was dropped because it was not read in time."""

    def __init__(self, client: Client[Any, Progress, Result], call: int) -> None:
        self._client = client
        self._call = call

    def __del__(self) -> None:
        if not self.done:
            self._client._forgotten.append(self._call)

    def cancel(self) -> None:
        """Asks the provider to give up an @interruptible goal. The outcome is still to come."""
        self._client._end.cancel(self._call)

    def _step(self, timeout: float | None = 0) -> tuple[Progress, ...] | None:
        """Notes one update, and gives the progress that it has, if any. None: none came."""
        update = self._client._end.update(self._call, timeout)
        if update is None:
            return None
        stage, message, lost, status, reason = update
        self.lost += lost
        self.accepted |= stage == _ACCEPTED
        if stage == _DONE:
            self._outcome = status, reason, message
            self.done = True
        return (message,) if stage == _PROGRESS else ()

    def _catch_up(self) -> None:
        """Reads what has come, but does not keep pace with a provider that floods."""
        for _ in range(_MOST_WAITING):
            if self.done or self._step() is None:
                break

    def _conclude(self) -> Result:
        self._catch_up()
        if not self.done:
            raise Timeout(f"timed out: {self._client._name} has not yet answered")
        result: Result
        status, reason, result = self._outcome
        if status == "RIDL_OK":
            return result
        raise self._error(status, reason, result)

    def _error(self, status: str, reason: str, result: Result) -> Error:
        sentence = reason
        if status in _VERBS:
            sentence = f"{self._client._name} {_VERBS[status]}{': ' * bool(reason)}{reason}"
        error = error_for(status, sentence)
        if isinstance(error, Outcome):
            error.reason, error.result = reason, result
        return error

    def result(self, timeout: float | None = None) -> Result:
        """Waits for the outcome, and raises unless that is success. Unread progress is dropped.
        If this timeout passes, the call goes on, and `done` is still false."""
        deadline = Deadline(timeout)
        while not self.done and (left := deadline.left()):
            self._step(left)
        return self._conclude()

    async def result_async(self, timeout: float | None = None) -> Result:
        """The same as `await pending`."""
        deadline = Deadline(timeout)
        while not self.done and (left := deadline.left()):
            await until(self._client._end, self._step, left)
        return self._conclude()

    def __await__(self) -> Generator[Any, None, Result]:
        return self.result_async().__await__()

    def __iter__(self) -> Iterator[Progress]:
        while not self.done:
            yield from self._step(None) or ()

    async def __aiter__(self) -> AsyncIterator[Progress]:
        while not self.done:
            for progress in await until(self._client._end, self._step, None) or ():
                yield progress

    def _give_up(self) -> None:
        if not self.done:
            with suppress(Error):  # it is not interruptible, or the client has closed
                self.cancel()


class Client(Endpoint, Generic[Request, Progress, Result]):
    """A request is a loan, a dict or another message, and keywords set further fields."""

    def __init__(self, end: _core.Endpoint, contract: Contract, provider: str | None) -> None:
        super().__init__(end, contract)
        self._name = f"{contract.id} of '{provider}'"
        self._forgotten: deque[int] = deque()

    def loan(self, room: int = 0) -> Request:
        """As `Publisher.loan`."""
        loan: Request = self._end.loan(room)
        return loan

    def _drain_forgotten(self) -> None:
        """A call stays in flight until its outcome has been read."""
        for _ in range(len(self._forgotten)):
            with suppress(IndexError):  # another thread was quicker
                Pending(self, self._forgotten.popleft())._catch_up()

    def _send(
        self, request: object, fields: dict[str, Any], timeout: float | None, limit: float | None
    ) -> Pending[Progress, Result]:
        if self._forgotten:
            self._drain_forgotten()
        return Pending(self, self._end.send(request, fields or None, timeout, limit))

    def send(
        self,
        request: Request | Mapping[str, Any] | None = None,
        /,
        *,
        timeout: float | None = None,
        time_limit: float | None = None,
        **fields: Any,
    ) -> Pending[Progress, Result]:
        """Never waits, not even for a provider. `timeout` is for a query's response or a goal's
        acceptance, and `time_limit` for a goal's outcome."""
        return self._send(request, fields, timeout, time_limit)

    def _try_send(
        self, request: object, fields: dict[str, Any], deadline: Deadline
    ) -> Pending[Progress, Result] | None:
        left = deadline.left()
        try:
            return self._send(request, fields, left, left or SHORTEST_SLEEP)
        except (Full, NoProvider) as error:
            if not left:
                raise Timeout(f"timed out: {error}") from None
            if isinstance(request, _core.Message) and _core.has_ended(request):
                raise
            return None

    def call(
        self,
        request: Request | Mapping[str, Any] | None = None,
        /,
        *,
        timeout: float | None = None,
        **fields: Any,
    ) -> Result:
        """Waits for a provider, sends, and waits for the outcome, all within `timeout`. If that
        passes, or on Ctrl-C, an @interruptible goal is asked to cancel."""
        deadline = Deadline(timeout)
        while True:
            if not self._end.peer_count():
                self.wait_for_peers(1, deadline.left())
            if pending := self._try_send(request, fields, deadline):
                break
            time.sleep(SHORTEST_SLEEP)
        try:
            return pending.result(deadline.left())
        finally:
            pending._give_up()

    async def call_async(
        self,
        request: Request | Mapping[str, Any] | None = None,
        /,
        *,
        timeout: float | None = None,
        **fields: Any,
    ) -> Result:
        """As `call`. Cancelling the task also asks an @interruptible goal to cancel."""
        deadline = Deadline(timeout)
        while True:
            if not self._end.peer_count():
                await self.wait_for_peers_async(1, deadline.left())
            if pending := self._try_send(request, fields, deadline):
                break
            await asyncio.sleep(SHORTEST_SLEEP)
        try:
            return await pending.result_async(deadline.left())
        finally:
            pending._give_up()

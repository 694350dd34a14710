"""The provider's end of a query or a command."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Generic, Self, TypeVar

from ridl import _core
from ridl.endpoint import Endpoint, Reader
from ridl.errors import Error

Request = TypeVar("Request")
Progress = TypeVar("Progress")
Result = TypeVar("Result")

_SUCCESS, _FAILURE, _CANCELLED = range(3)
_FOREVER = 2**63 - 1


def _encode(reason: str) -> bytes:
    return reason.replace("\0", " ").encode(errors="replace")


class Call(Generic[Request, Progress, Result]):
    """A request or a goal that was taken. It may be answered later, and from any thread.

    An answer is a loan, a dict or another message, and keywords set further fields. A call that is
    dropped unanswered fails. So does one whose `with` block ends, with any exception as the reason.
    """

    def __init__(self, server: Server[Request, Progress, Result], sample: _core.Sample) -> None:
        self._server = server
        self._sample = sample
        self._is_answered = False
        self.request: Request = sample.message()
        """Read-only, and held like a sample, also past the call's end."""

    @property
    def is_open(self) -> bool:
        return self._sample.state()[0]

    @property
    def cancel_asked(self) -> bool:
        """For an @interruptible command: by the client, its death or its time limit."""
        return self._sample.state()[1]

    @property
    def abandoned(self) -> bool:
        """Nobody is waiting for the outcome."""
        is_open, _, is_abandoned, _, _ = self._sample.state()
        return is_abandoned or not is_open

    @property
    def deadline(self) -> float | None:
        """On the clock of `time.monotonic`."""
        deadline = self._sample.state()[3]
        return None if deadline == _FOREVER else deadline / 1e9

    @property
    def client(self) -> str:
        """The client's node, while the call is open."""
        return self._sample.state()[4]

    def accept(self) -> None:
        """Comes before anything is done about a goal. If it raises, the goal must not run."""
        self._sample.accept()

    def reject(self, reason: str = "") -> None:
        self._sample.refuse(_encode(reason), True)

    def loan(self, room: int = 0) -> Result:
        """A response or a result to fill in. It replaces the call's last."""
        loan: Result = self._sample.loan(room, False)
        return loan

    def loan_progress(self, room: int = 0) -> Progress:
        loan: Progress = self._sample.loan(room, True)
        return loan

    def progress(
        self, message: Progress | Mapping[str, Any] | None = None, /, **fields: Any
    ) -> None:
        self._sample.progress(message, fields or None)

    def reply(self, result: Result | Mapping[str, Any] | None = None, /, **fields: Any) -> None:
        """Answers a query, or ends an accepted goal with success."""
        self._sample.finish(_SUCCESS, result, fields or None)
        self._is_answered = True

    def cancelled(self, result: Result | Mapping[str, Any] | None = None, /, **fields: Any) -> None:
        """Ends an accepted goal as given up."""
        self._sample.finish(_CANCELLED, result, fields or None)

    def fail(self, why: str | Result | Mapping[str, Any] = "", /) -> None:
        """Ends any call with an error: a reason, or a result."""
        if isinstance(why, str):
            self._sample.refuse(_encode(why), False)
        else:
            self._sample.finish(_FAILURE, why, None)

    def _fail_if_open(self, reason: str) -> None:
        if not self._is_answered and self.is_open:
            with suppress(Error):  # another thread was quicker
                self.fail(reason)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._fail_if_open(repr(error) if error else "the provider left the call unanswered")

    def __del__(self) -> None:
        self._fail_if_open("the provider dropped the call unanswered")


class Server(Endpoint, Reader[Call[Request, Progress, Result]]):
    def _wrap(self, taken: Any) -> Call[Request, Progress, Result]:
        return Call(self, taken)

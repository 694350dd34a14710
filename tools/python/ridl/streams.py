"""Both ends of a stream."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ridl.endpoint import Endpoint, Reader

T = TypeVar("T")


class Publisher(Endpoint, Generic[T]):
    def loan(self, room: int = 0) -> T:
        """A message to fill in, in shared memory, with `room` bytes and 1 KiB more for its strings
        and sequences. Give it to `publish`, or use it in `with`, which publishes it at the end."""
        loan: T = self._end.loan(room)
        return loan

    def publish(self, message: T | Mapping[str, Any] | None = None, /, **fields: Any) -> None:
        """Sends a loan as it is, or copies a dict or another message into one. Keywords set
        further fields."""
        self._end.publish(message, fields or None)


class Subscriber(Endpoint, Reader[T]):
    """A sample is read-only, and is held while any message or array refers to it."""

    def _wrap(self, taken: Any) -> T:
        sample: T = taken
        return sample

    def take(self, timeout: float | None = None) -> T:
        """Waits for the next. Raises Timeout, and PeerLost once after a provider's last sample."""
        sample: T = self._end.take(timeout)
        return sample

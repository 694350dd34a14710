"""What the kinds of endpoint have in common. Any thread may use any of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from ridl import _core, _waiting
from ridl.errors import Closed, PeerLost, Timeout

if TYPE_CHECKING:
    from ridl.discovery import Contract

T = TypeVar("T")


class Closable:
    _end: _core.Endpoint

    def close(self) -> None:
        """Messages and arrays that came from it stay as they are."""
        self._end.close()

    @property
    def closed(self) -> bool:
        return self._end.is_closed()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # Otherwise a message or an array that is kept would keep it open, and unused.
        self.close()


class Endpoint(Closable):
    def __init__(self, end: _core.Endpoint, contract: Contract) -> None:
        self._end = end
        self.contract = contract

    def __repr__(self) -> str:
        return f"<ridl.{type(self).__name__} of {self.contract.id}{', closed' * self.closed}>"

    @property
    def channel(self) -> str:
        return self._end.names()[0]

    @property
    def transport(self) -> str:
        """The transport that its newest samples are on."""
        return self._end.names()[1]

    @property
    def peers(self) -> int:
        """How many are linked now: a provider's consumers, or a consumer's provider."""
        return self._end.peer_count()

    def wait_for_peers(self, count: int = 1, timeout: float | None = None) -> None:
        self._end.wait_for_peers(count, timeout)

    async def wait_for_peers_async(self, count: int = 1, timeout: float | None = None) -> None:
        def attempt() -> bool | None:
            try:
                self._end.wait_for_peers(count, 0)
            except Timeout:
                return None
            return True

        if not await _waiting.until(self._end, attempt, timeout):
            self._end.wait_for_peers(count, 0)


class Reader(Closable, Generic[T]):
    """Iterating, with `for` or `async for`, goes on until it is closed."""

    def _wrap(self, taken: Any) -> T:
        raise NotImplementedError

    def take(self, timeout: float | None = None) -> T:
        """Waits for the next. Raises Timeout."""
        return self._wrap(self._end.take(timeout))

    def poll(self) -> T | None:
        """The next if it is there already."""
        taken = self._end.poll()
        return None if taken is None else self._wrap(taken)

    async def take_async(self, timeout: float | None = None) -> T:
        taken = await _waiting.until(self._end, self._end.poll, timeout)
        return self.take(0) if taken is None else self._wrap(taken)

    def __iter__(self) -> Iterator[T]:
        return map(self._wrap, self._end)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        while True:
            try:
                return await self.take_async()
            except PeerLost:
                continue
            except Closed:
                raise StopAsyncIteration from None

"""A named participant."""

from __future__ import annotations

import os
import weakref
from typing import TYPE_CHECKING, Any, Self

from ridl import _core
from ridl.client import Client
from ridl.discovery import Contract, Kind, Provider, Watcher, load_contract, provider_of
from ridl.errors import Closed
from ridl.server import Server
from ridl.streams import Publisher, Subscriber

if TYPE_CHECKING:
    from ridl_contracts import Connect, Provide


class Node:
    """Joins the domain, and starts its broker if none runs. Any thread may use it."""

    def __init__(
        self, name: str, *, domain: str | None = None, directory: str | os.PathLike[str] = ""
    ) -> None:
        self._node: _core.Node | None = _core.Node(name, domain, os.fsencode(directory))
        self._ends: set[weakref.ref[_core.Endpoint]] = set()
        self.name = self._node.name()
        """After RIDL_REMAP."""

    def close(self) -> None:
        """Closes its endpoints. Messages and arrays that came from them stay as they are."""
        self._node = None
        for reference in self._ends.copy():
            if end := reference():
                end.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<ridl.Node {self.name}{'' if self._node else ', closed'}>"

    def _open_node(self) -> _core.Node:
        if node := self._node:
            return node
        raise Closed(f"the node {self.name} is closed")

    def _adopt(self, end: _core.Endpoint) -> _core.Endpoint:
        self._ends.add(weakref.ref(end, self._ends.discard))
        if not self._node:  # another thread has closed it meanwhile
            end.close()
        return end

    def _open(self, contract: Contract, provides: bool, provider: str | None, options: Any) -> Any:
        node = self._open_node()
        end = self._adopt(_core.Endpoint(node, provider, options, contract._loaded, provides))
        if contract.kind in (Kind.QUERY, Kind.COMMAND):
            return Server(end, contract) if provides else Client(end, contract, provider)
        publishes = provides == (contract.kind is Kind.OUTPUT_STREAM)
        return Publisher(end, contract) if publishes else Subscriber(end, contract)

    if TYPE_CHECKING:
        provide: Provide
        connect: Connect
    else:

        def provide(self, contract: str | Contract, **options: Any) -> Any:
            """Gives an output stream's Publisher, an input stream's Subscriber, or a Server."""
            if isinstance(contract, str):
                contract = load_contract(contract)
            return self._open(contract, True, None, options)

        def connect(
            self, contract: str | Contract, provider: str | None = None, **options: Any
        ) -> Any:
            """Gives the other end, which attaches whenever its provider appears. Only an output
            stream's provider need not be named."""
            if isinstance(contract, str):
                contract = self.contract(contract, provider)
            return self._open(contract, False, provider, options)

    def contract(self, id: str, provider: str | None = None) -> Contract:
        """From a live provider, or else RIDL_PATH or the catalog."""
        return Contract(_core.Contract(id, self._open_node(), provider))

    def providers(self, prefix: str = "") -> list[Provider]:
        """Those of one namespace or contract, sorted by contract and then by node."""
        return [provider_of(row) for row in self._open_node().providers(prefix)]

    def watch(self, prefix: str = "") -> Watcher:
        return Watcher(self._adopt(_core.Endpoint(self._open_node(), prefix, {})))

    def now(self) -> int:
        """Nanoseconds since 1970: the wall clock's, or a recording's while one is played."""
        return self._open_node().now()

    def stamp(self) -> tuple[int, int]:
        """`now` as seconds and nanoseconds, to assign to a header's stamp."""
        return divmod(self.now(), 1_000_000_000)

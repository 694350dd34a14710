"""Who provides what, and what a contract says."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from ridl import _core
from ridl.endpoint import Reader


class Kind(Enum):
    OUTPUT_STREAM = 0
    INPUT_STREAM = 1
    QUERY = 2
    COMMAND = 3


class Annotation(NamedTuple):
    field: str | None
    """None: it is on the interface itself."""
    key: str
    parameter: str | None
    value: str | None


class Contract:
    """`input` is also a request, `output` progress, and `result` a response."""

    def __init__(self, loaded: _core.Contract) -> None:
        self._loaded = loaded
        self.id, kind, self.version, types, annotations, self.text = loaded.describe()
        self.kind = Kind(kind)
        self.input, self.output, self.result = types
        self.annotations = tuple(Annotation(*row) for row in annotations)

    def __repr__(self) -> str:
        return f"<ridl.Contract {self.id} {self.version[0]}.{self.version[1]}>"


def load_contract(id: str) -> Contract:
    """From RIDL_PATH or the catalog. `Node.contract` asks the live providers first."""
    return Contract(_core.Contract(id))


class Provider(NamedTuple):
    node: str
    contract: str
    channel: str
    kind: Kind
    version: tuple[int, int]
    present: bool
    """False in a watcher's news that it has gone."""


def provider_of(row: tuple[str, str, str, int, tuple[int, int], bool]) -> Provider:
    node, contract, channel, kind, version, present = row
    return Provider(node, contract, channel, Kind(kind), version, present)


class Watcher(Reader[Provider]):
    """Gives each provider that is there, and then each that comes or goes."""

    def __init__(self, end: _core.Endpoint) -> None:
        self._end = end

    def _wrap(self, taken: Any) -> Provider:
        return provider_of(taken)

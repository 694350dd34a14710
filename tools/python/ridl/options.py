"""The keywords of `Node.provide` and `Node.connect`. Times are seconds."""

from typing import Literal, TypedDict


class _Options(TypedDict, total=False):
    transport: str
    wait: Literal["auto", "sleep", "spin"]


class PublisherOptions(_Options, total=False):
    depth: int
    history: int
    max_loans: int
    timeout: float
    max_size: int
    max_readers: int
    alignment: int
    lossless: bool


class SubscriberOptions(_Options, total=False):
    lossless: bool
    latest_only: bool
    depth: int
    max_holds: int
    max_age: float


class ClientOptions(_Options, total=False):
    max_calls: int
    max_loans: int
    max_holds: int
    progress_depth: int


class ServerOptions(_Options, total=False):
    max_holds: int

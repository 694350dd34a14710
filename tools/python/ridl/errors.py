"""An exception for each of the library's statuses. Its text is the library's sentence."""

from typing import Any


class Error(Exception):
    """The base of them all."""


class Timeout(Error, TimeoutError):
    """Nothing came in time."""


class Full(Error):
    """A lossless queue had no room, or all of a client's calls are in flight. Nothing was sent."""


class PeerLost(Error):
    """The other end closed or died."""


class NoProvider(Error):
    """No provider was linked, so nothing was sent."""


class Outcome(Error):
    """A provider's answer other than success."""

    reason: str = ""
    """The provider's own words."""
    result: Any = None
    """The result that came with it, if one did."""


class Rejected(Outcome):
    """The provider did not accept the goal."""


class Failed(Outcome):
    """The provider answered with an error."""


class Cancelled(Outcome):
    """The provider gave the goal up."""


class Mismatch(Error):
    """The two ends differ in version, types or transport."""


class Ambiguous(Error):
    """No provider was named, and there are several."""


class Exists(Error):
    """A living node already provides this."""


class NoRoom(Error):
    """The loan is too small for the message."""


class Limit(Error):
    """A stated limit: holds, loans, readers, sizes or bounds."""


class Invalid(Error, ValueError):
    """A wrong argument, setting or file."""


class Unavailable(Error):
    """The broker or the transport cannot be had."""


class System(Error):
    """The system refused: memory, descriptors or permissions."""


class Closed(Error):
    """The endpoint or its node is closed, or belongs to the parent of this forked process."""


class LiveView(Error, BufferError):
    """A loan was not sent, because a view derived from one of its arrays is alive."""


def error_for(status: str, sentence: str) -> Error:
    """RIDL_PEER_LOST gives a PeerLost, and so on."""
    name = status.removeprefix("RIDL_").title().replace("_", "")
    error: Error = globals().get(name, Error)(sentence)
    return error

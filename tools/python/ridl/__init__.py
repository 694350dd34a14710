"""Nodes on ridl's channels, with NumPy views of shared memory.

with ridl.Node("com.example.viewer") as node:
    for frame in node.connect("robonix/prm/camera/depth"):
        print(ridl.as_image(frame).mean())
"""

from ridl._core import Items, Message, Type, discard, load_type, to_cdr, truncate, type_of
from ridl._core import version as __version__
from ridl.bag import Bag, Record, Topic
from ridl.client import Client, Pending
from ridl.discovery import Annotation, Contract, Kind, Provider, Watcher, load_contract
from ridl.errors import (
    Ambiguous,
    Cancelled,
    Closed,
    Error,
    Exists,
    Failed,
    Full,
    Invalid,
    Limit,
    LiveView,
    Mismatch,
    NoProvider,
    NoRoom,
    Outcome,
    PeerLost,
    Rejected,
    System,
    Timeout,
    Unavailable,
)
from ridl.images import alloc_image, as_image, from_image
from ridl.messages import Info, alloc, as_records, copy, info, nanoseconds, to_dict
from ridl.node import Node
from ridl.options import ClientOptions, PublisherOptions, ServerOptions, SubscriberOptions
from ridl.points import alloc_points, as_points, as_xyz, from_points
from ridl.server import Call, Server
from ridl.streams import Publisher, Subscriber

__all__ = [
    "Ambiguous",
    "Annotation",
    "Bag",
    "Call",
    "Cancelled",
    "Client",
    "ClientOptions",
    "Closed",
    "Contract",
    "Error",
    "Exists",
    "Failed",
    "Full",
    "Info",
    "Invalid",
    "Items",
    "Kind",
    "Limit",
    "LiveView",
    "Message",
    "Mismatch",
    "NoProvider",
    "NoRoom",
    "Node",
    "Outcome",
    "PeerLost",
    "Pending",
    "Provider",
    "Publisher",
    "PublisherOptions",
    "Record",
    "Rejected",
    "Server",
    "ServerOptions",
    "Subscriber",
    "SubscriberOptions",
    "System",
    "Timeout",
    "Topic",
    "Type",
    "Unavailable",
    "Watcher",
    "__version__",
    "alloc",
    "alloc_image",
    "alloc_points",
    "as_image",
    "as_points",
    "as_records",
    "as_xyz",
    "copy",
    "discard",
    "from_image",
    "from_points",
    "info",
    "load_contract",
    "load_type",
    "nanoseconds",
    "to_cdr",
    "to_dict",
    "truncate",
    "type_of",
]

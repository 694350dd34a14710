"""Reading ROS 2 bags, ours or anyone's."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from ridl import _core
from ridl.errors import Invalid


class Topic(NamedTuple):
    name: str
    type: str
    node: str
    """This and `contract` are "" unless `ridl record` wrote the bag."""
    contract: str
    messages: int
    lost: int


class Record(NamedTuple):
    topic: Topic
    time: int
    """Nanoseconds since 1970."""
    message: Any


class Bag:
    """A rosbag2 folder, or one of its files. Only a pass over its messages keeps files open."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fsencode(os.path.abspath(path))
        rows, self.start, self.end, self.damage = _core.Bag(self._path).summary()
        self.topics = tuple(Topic(*row) for row in rows)

    def __iter__(self) -> Iterator[Record]:
        return self.read()

    def read(
        self, *topics: str, start: int | None = None, end: int | None = None, raw: bool = False
    ) -> Iterator[Record]:
        """The messages in time order, from `start` and before `end`. A topic is given by its name
        or its contract; with none, all are read. They are copies, or with `raw` their CDR bytes.
        Damage raises Invalid where it lies, and the same iterator can go on behind it."""
        reader = _core.Bag(self._path)
        found = [Topic(*row) for row in reader.summary()[0]]  # it may still be growing
        for name in topics:
            if not any(name in (topic.name, topic.contract) for topic in found):
                known = ", ".join(sorted({topic.name for topic in found}))
                raise Invalid(f"the bag has no topic {name!r}; it has {known}")
        types: list[_core.Type | None] = []
        for index, topic in enumerate(found):
            is_wanted = not topics or topic.name in topics or topic.contract in topics
            if not is_wanted:
                reader.leave_out(index)
            is_decoded = is_wanted and topic.messages and not raw
            types.append(_core.load_type(*reader.definition(index)) if is_decoded else None)
        reader.seek(-(2**63) if start is None else start)
        wanted = tuple(types)

        def next_record() -> Record | None:
            row = reader.next(wanted)
            if row is None or (end is not None and row[1] >= end):
                return None
            return Record(found[row[0]], row[1], row[2])

        return iter(next_record, None)  # unlike a generator, it outlives an exception

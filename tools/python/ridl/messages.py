"""Functions of any message. They are not methods, so that no field's name is taken."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridl import _core
from ridl._core import Items, Message, Type
from ridl.errors import Invalid

M = TypeVar("M", bound=Message)

_SINGLE, _ARRAY = 0, 1
_DTYPES = ("?", "u1", "u1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")  # by item
_MOST_SHOWN = 8

Sequence.register(Items)


class Info(NamedTuple):
    sequence: int
    lost: int
    """Samples that were missed just before this one."""
    publish_time: int
    """On the clock of `time.monotonic_ns`."""
    sender: str


def info(sample: Message) -> Info:
    """About a sample that was taken from a stream."""
    return Info(*_core.info(sample))


def copy(message: M) -> M:
    """A copy on the heap, which holds nothing. Its numbers can be changed."""
    return message.__copy__()


def alloc(loan: Message, field: str, count: int) -> Any:
    """Gives a sequence `count` items to fill in. Numbers are not cleared, as in `numpy.empty`."""
    _core.allocate(loan, field, count)
    return loan[field]


def nanoseconds(time: Message) -> int:
    """Of a stamp or a duration."""
    whole: int = time["sec"] * 1_000_000_000 + time["nanosec"]
    return whole


def to_dict(message: Message) -> dict[str, Any]:
    """A copy in dicts, lists and arrays, which `publish` takes back."""
    return {name: _plain(message[name]) for name in _names(message)}


def as_records(message: Message, field: str) -> NDArray[np.void]:
    """A structured view of a sequence of messages that hold only numbers, such as Point[]."""
    items = message[field]
    child = next(row[5] for row in _core.type_of(message)._layout[1] if row[0] == field)
    if child is None or not isinstance(items, Items):
        raise TypeError(f"'{field}' is not a sequence of messages")
    dtype = _dtype(child)
    return _core.view(message, field, dtype, (len(items),), (dtype.itemsize,), 0)


def _dtype(type: Type) -> np.dtype[np.void]:
    size, fields = type._layout
    names, formats, offsets = [], [], []
    for name, item, shape, length, offset, child in fields:
        if shape > _ARRAY or (child is None and item >= len(_DTYPES)):
            raise TypeError(f"'{name}' of {type.name} is a string or a sequence")
        one = _dtype(child) if child else np.dtype(_DTYPES[item])
        names.append(name)
        formats.append(one if shape == _SINGLE else np.dtype((one, (length,))))
        offsets.append(offset)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _names(message: Message) -> list[str]:
    return list(message.__dir__())  # in their own order, which dir() would lose


def _plain(value: Any) -> Any:
    if isinstance(value, Message):
        return to_dict(value)
    if isinstance(value, Items):
        return [_plain(item) for item in value]
    return value.copy() if isinstance(value, np.ndarray) else value


# The rest are called by the extension, most as special methods of Message and Items.


def _dicts(records: NDArray[Any]) -> Any:
    names = records.dtype.names
    if not names:
        return records.tolist()
    if records.ndim > 1:
        return [_dicts(row) for row in records]
    columns = [_dicts(records[name]) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _by_name(type: Type, records: NDArray[Any]) -> Any:
    """A structured array, whose fields may be in any order, as rows of numbers or else as dicts."""
    names = [row[0] for row in type._layout[1]]
    first = records.dtype[0]
    if first.kind != "V" and set(names) == set(records.dtype.names or ()):
        columns = [records[name] for name in names]
        if all(column.dtype == first and column.ndim == 1 for column in columns):
            return np.stack(columns, axis=1)
    return _dicts(records)


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if len(value) > 36:  # a covariance is still shown
            return f"<{len(value)} {value.dtype}>"
        return repr(value.tolist())
    try:
        if isinstance(value, Message):
            fields = ", ".join(f"{name}={_describe(value[name])}" for name in _names(value))
            return f"{_core.type_of(value).name.rpartition('/')[2]}({fields})"
        if isinstance(value, Items):
            more = [f"... {len(value)} in all"] * (len(value) > _MOST_SHOWN)
            return f"[{', '.join([*map(_describe, value[:_MOST_SHOWN]), *more])}]"
    except Invalid:
        return "<a loan that has ended>"
    return repr(value)


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, Message):
        return (
            isinstance(right, Message)
            and _core.type_of(left).hash == _core.type_of(right).hash
            and all(_equal(left[name], right[name]) for name in _names(left))
        )
    if isinstance(left, Items):
        return (
            isinstance(right, Items | list | tuple)
            and len(left) == len(right)
            and all(map(_equal, left, right))
        )
    return np.array_equal(left, right) if isinstance(left, np.ndarray) else bool(left == right)


def _differ(left: Any, right: Any) -> bool:
    return not _equal(left, right)


def _slice(items: Sequence[Any], part: slice) -> list[Any]:
    return [items[index] for index in range(len(items))[part]]


_parse_type = functools.lru_cache(64)(_core.load_type)


def _restore(name: str, definition: str, payload: bytes) -> Any:
    return _parse_type(name, definition).decode(payload)


def _reduce(message: Message) -> tuple[Callable[..., Any], tuple[str, str, bytes]]:
    type = _core.type_of(message)
    return _restore, (type.name, type.definition, _core.to_cdr(message))

"""sensor_msgs/msg/PointCloud2 as a structured array: (width,), or (height, width) if organised."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ridl import _core
from ridl._core import Message

# By PointField's datatype, from 1.
_DATATYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8", "b1")
_XYZ = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])


@functools.lru_cache(32)
def _dtype(fields: tuple[tuple[str, int, int, int], ...], step: int, order: str) -> np.dtype[Any]:
    names, formats, offsets = [], [], []
    for name, offset, datatype, count in fields:
        if name in ("", "_"):  # PCL's padding
            continue
        if not 1 <= datatype <= len(_DATATYPES):
            raise ValueError(f"the point field {name!r} has the unknown datatype {datatype}")
        one = np.dtype(order + _DATATYPES[datatype - 1])
        if offset + max(count, 1) * one.itemsize > step:
            raise ValueError(f"the point field {name!r} ends past the point_step of {step}")
        names.append(name)
        formats.append(np.dtype((one, (count,))) if count > 1 else one)
        offsets.append(offset)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": step})


def _layout(cloud: Message) -> tuple[np.dtype[Any], tuple[int, ...], tuple[int, ...]]:
    fields = tuple((one.name, one.offset, one.datatype, one.count) for one in cloud["fields"])
    height, width, step = cloud["height"], cloud["width"], cloud["point_step"]
    if not fields and not height * width:
        return _XYZ, (0,), (_XYZ.itemsize,)
    dtype = _dtype(fields, step, ">" if cloud["is_bigendian"] else "<")
    if height <= 1:
        return dtype, (height * width,), (step,)
    if cloud["row_step"] < width * step:
        raise ValueError(f"a row_step of {cloud['row_step']} is too short for {width} points")
    return dtype, (height, width), (cloud["row_step"], step)


def as_points(cloud: Message) -> NDArray[np.void]:
    """A view of the points, as in `as_points(cloud)["intensity"]`."""
    return _core.view(cloud, "data", *_layout(cloud), 0)


def as_xyz(cloud: Message) -> NDArray[Any]:
    """A view of the coordinates, whose last dimension is x, y and z."""
    dtype, shape, strides = _layout(cloud)
    fields: Any = dtype.fields or {}
    one, start = fields.get("x", (dtype, 0))
    if any(fields.get(name) != (one, start + i * one.itemsize) for i, name in enumerate("xyz")):
        raise ValueError(f"x, y and z do not lie side by side in {dtype}; see as_points")
    return _core.view(cloud, "data", one, (*shape, 3), (*strides, one.itemsize), start)


def _describe(shape: tuple[int, ...], dtype: np.dtype[Any]) -> dict[str, Any]:
    if len(shape) not in (1, 2) or not dtype.fields:
        raise ValueError(f"a cloud is rows of named fields or of x, y, z; not {shape} of {dtype}")
    fields = []
    for name, (one, offset, *_) in dtype.fields.items():
        if one.base.str[1:] not in _DATATYPES or not one.base.isnative:
            raise ValueError(f"a point's {name!r} cannot be {one.base}")
        fields.append((name, offset, _DATATYPES.index(one.base.str[1:]) + 1, math.prod(one.shape)))
    height, width = (1, *shape)[-2:]
    return {
        "height": height,
        "width": width,
        "fields": fields,
        "is_bigendian": False,
        "point_step": dtype.itemsize,
        "row_step": width * dtype.itemsize,
    }


def alloc_points(
    loan: Message, shape: int | tuple[int, int], dtype: DTypeLike = _XYZ
) -> NDArray[np.void]:
    """Sets a cloud's layout, and gives its points to fill in. They are not cleared."""
    lengths, point = shape if isinstance(shape, tuple) else (shape,), np.dtype(dtype)
    for name, value in _describe(lengths, point).items():
        loan[name] = value
    _core.allocate(loan, "data", math.prod(lengths) * point.itemsize)
    return as_points(loan)


def from_points(points: ArrayLike) -> dict[str, Any]:
    """The fields of a cloud, for `publish`: from a structured array, or from rows of x, y and z,
    which become float32."""
    array = np.asarray(points)
    if not array.dtype.fields and array.ndim > 1 and array.shape[-1] == 3:
        try:
            with np.errstate(over="raise"):
                array = np.ascontiguousarray(array, np.float32).view(_XYZ)[..., 0]
        except FloatingPointError:
            raise OverflowError("some coordinates are out of the range of float32") from None
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    fields = _describe(array.shape, array.dtype)
    return {**fields, "data": np.ascontiguousarray(array).reshape(-1).view(np.uint8)}

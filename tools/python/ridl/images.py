"""sensor_msgs/msg/Image as an array: (height, width), or (height, width, channels)."""

import functools
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridl._core import Message, allocate_image, view_image

_FAMILIES = {
    r"mono|bayer_(?:rggb|bggr|gbrg|grbg)": 1,
    r"rgb|bgr": 3,
    r"rgba|bgra": 4,
}
_PACKED_YUV = ("yuv422", "yuv422_yuy2", "uyvy", "yuyv")
_KINDS = {"U": "u", "S": "i", "F": "f"}
_OPENCV = r"(8[US]|16[USF]|32[SF]|64F)C([1-9]\d{0,2})?"


def _parse(encoding: str) -> tuple[str, int, int]:
    """NumPy's letter for a channel, its bits, and how many a pixel has."""
    if found := re.fullmatch(_OPENCV, encoding):
        return _KINDS[found[1][-1]], int(found[1][:-1]), int(found[2] or 1)
    for family, channels in _FAMILIES.items():
        if found := re.fullmatch(f"(?:{family})(8|16)", encoding):
            return "u", int(found[1]), channels
    if encoding in _PACKED_YUV:
        return "u", 8, 2
    raise ValueError(f"there is no array for the encoding {encoding!r}; its bytes are in .data")


@functools.lru_cache(128)
def _pixel(encoding: str, is_bigendian: int) -> tuple[np.dtype[Any], int, int]:
    kind, bits, channels = _parse(encoding)
    dtype = np.dtype(f"{kind}{bits // 8}")
    return dtype.newbyteorder(">") if is_bigendian else dtype, channels, dtype.itemsize


def as_image(image: Message) -> NDArray[Any]:
    """A view of the pixels, by `encoding`, `step` and `is_bigendian`."""
    return view_image(_pixel, image)


def alloc_image(loan: Message, height: int, width: int, encoding: str) -> NDArray[Any]:
    """Sets all of an image but its header, and gives its pixels to fill in. They are not cleared."""
    return allocate_image(_pixel, loan, height, width, encoding)


def from_image(pixels: ArrayLike, encoding: str | None = None) -> dict[str, Any]:
    """The fields of an image, for `publish`. With no encoding it is OpenCV's, such as 32FC1."""
    array = np.asarray(pixels)
    if array.ndim not in (2, 3):
        raise ValueError(f"an image has 2 or 3 dimensions, not the shape {array.shape}")
    height, width, channels = (*array.shape, 1)[:3]
    kind = {dtype: letter for letter, dtype in _KINDS.items()}.get(array.dtype.kind, "?")
    name = encoding or f"{8 * array.itemsize}{kind}C{channels}"
    is_bigendian = array.dtype.byteorder == ">"
    if not encoding and not re.fullmatch(_OPENCV, name):
        raise ValueError(f"there is no encoding for {channels} channels of {array.dtype}")
    if _pixel(name, is_bigendian)[:2] != (array.dtype, channels):
        raise ValueError(f"{name} is not {channels} channels of {array.dtype}")
    return {
        "height": height,
        "width": width,
        "encoding": name,
        "is_bigendian": is_bigendian,
        "step": width * channels * array.itemsize,
        "data": np.ascontiguousarray(array).reshape(-1).view(np.uint8),
    }

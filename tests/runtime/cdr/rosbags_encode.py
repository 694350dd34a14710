"""Reads types and values from types_test.c, and writes rosbags' CDR of each, in both orders."""

import functools
import re
import sys

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore


def take():
    size = int.from_bytes(sys.stdin.buffer.read(4), "little")
    return sys.stdin.buffer.read(size)


def take_items(store, item, count):
    kind, what = item
    if kind == Nodetype.NAME:
        return [take_message(store, what) for _ in range(count)]
    if what[0] == "string":
        return [take().decode() for _ in range(count)]
    dtype = {"byte": "int8", "char": "uint8"}.get(what[0], what[0])
    return np.frombuffer(b"".join(take() for _ in range(count)), dtype)


def take_field(store, kind, what):
    if kind == Nodetype.ARRAY:
        return take_items(store, *what)
    if kind == Nodetype.SEQUENCE:
        return take_items(store, what[0], int.from_bytes(take(), "little"))
    value = take_items(store, (kind, what), 1)[0]
    return value.item() if isinstance(value, np.generic) else value


def take_message(store, name):
    fields = store.fielddefs[name][1]
    if fields[0][0] == "structure_needs_at_least_one_member":
        return store.types[name](0)
    return store.types[name](*(take_field(store, *form) for _, form in fields))


def plain_line(number, line):
    """The tests have names and values that Python cannot take, and neither changes the bytes."""
    if line.startswith(("=", "MSG:", "int32 sec", "uint32 nanosec")):
        return line
    field = re.match(r"\s*([^\s#]+)\s+\w+\b(?!\s*=)", line)
    return f"{field[1]} field{number}" if field else ""


@functools.lru_cache(maxsize=1)
def store_of(name, definition):
    store = get_typestore(Stores.EMPTY)
    lines = (plain_line(*line) for line in enumerate(definition.split("\n")))
    store.register(get_types_from_msg("\n".join(lines), name))
    return store


def main():
    while full_name := take().decode():
        name = full_name.split("/")[0] + "/msg/" + full_name.split("/")[2]
        store = store_of(name, take().decode())
        message = take_message(store, name)
        for little_endian in (True, False):
            payload = store.serialize_cdr(message, name, little_endian=little_endian)
            sys.stdout.buffer.write(len(payload).to_bytes(4, "little") + payload)


if __name__ == "__main__":
    main()

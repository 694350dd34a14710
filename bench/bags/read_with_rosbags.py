"""Reads and decodes a bag of poses. Prints the seconds that it took, and the sum of a field."""

import sys
import time

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

store = get_typestore(Stores.LATEST)
start = time.perf_counter()
total = 0
with Reader(sys.argv[1]) as reader:
    for connection, _, data in reader.messages():
        total += store.deserialize_cdr(data, connection.msgtype).header.stamp.nanosec
print(time.perf_counter() - start, total)

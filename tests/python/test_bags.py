"""rosbags, an independent library, writes the bags that are read here."""

import os
from pathlib import Path

import numpy as np
import pytest
import ridl
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore


@pytest.fixture(params=[StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def bag(request, tmp_path):
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg("string name\nfloat32[] values", "own/msg/Reading"))
    path = tmp_path / "a bag"
    with Writer(path, version=9, storage_plugin=request.param) as writer:
        topics = [
            writer.add_connection(name, "own/msg/Reading", typestore=store) for name in ("/a", "/b")
        ]
        for n in range(10):
            reading = store.types["own/msg/Reading"](f"n{n}", np.full(n, n, "f4"))
            writer.write(topics[n % 2], 100 + n, store.serialize_cdr(reading, "own/msg/Reading"))
    return ridl.Bag(path)


def test_a_bag_is_read_by_its_own_definitions(bag):
    assert sorted((topic.name, topic.messages) for topic in bag.topics) == [("/a", 5), ("/b", 5)]
    assert (bag.start, bag.end, bag.damage) == (100, 109, None)
    records = list(bag)
    assert [(time, m.name, m.values.sum()) for _, time, m in records] == [
        (100 + n, f"n{n}", n * n) for n in range(10)
    ]
    assert [record.time for record in bag.read("/b", start=103, end=109)] == [103, 105, 107]
    assert next(bag.read(raw=True)).message.startswith(b"\0\1\0\0\3\0\0\0n0\0")
    with pytest.raises(ridl.Invalid, match="no topic '/c'; it has /a, /b"):
        bag.read("/c")


def test_reading_goes_on_behind_a_malformed_message(tmp_path):
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg("int32 value", "own/msg/Number"))
    with Writer(tmp_path / "bag", version=9) as writer:
        topic = writer.add_connection("/n", "own/msg/Number", typestore=store)
        writer.write(topic, 1, b"\0\1\0\0\7")
        writer.write(topic, 2, b"\0\1\0\0\7\0\0\0")
    records = ridl.Bag(tmp_path / "bag").read()
    with pytest.raises(ridl.Invalid, match="malformed own/msg/Number"):
        next(records)
    assert [record.message.value for record in records] == [7]


def test_a_missing_bag_is_named(tmp_path):
    with pytest.raises(ridl.Error, match="nowhere"):
        ridl.Bag(tmp_path / "nowhere")


@pytest.mark.skipif(not os.environ.get("RIDL_CORPUS"), reason="there is no corpus")
def test_a_real_bags_frames_are_those_that_rosbags_reads():
    path = Path(os.environ["RIDL_CORPUS"]) / "bags/rgbd_walk"
    bag = ridl.Bag(path)
    topic = next(topic for topic in bag.topics if topic.type == "sensor_msgs/msg/Image")
    with AnyReader([path]) as reader:
        theirs = reader.messages([one for one in reader.connections if one.topic == topic.name])
        for ours, (_, time, data) in zip(bag.read(topic.name), theirs, strict=True):
            assert ours.time == time
            assert (
                ridl.as_image(ours.message).tobytes()
                == reader.deserialize(data, topic.type).data.tobytes()
            )

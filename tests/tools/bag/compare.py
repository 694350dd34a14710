"""Usage: compare.py [--ours] BAG...

Compares `ridl bag cat --json` with rosbags, field by field. With --ours it also compares with
mcap-ros2-support, and writes each schema with its field names to schemas.json.
"""

import base64
import json
import math
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.rosbag2 import Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

# In sqlite3, rosbags does not find the definition of a service's events.
ADD_TWO_INTS = "int64 a\nint64 b\n---\nint64 sum\n"
PLACEHOLDER = "structure_needs_at_least_one_member"


def field_names(message):
    names = getattr(message, "__dataclass_fields__", None) or message.__slots__
    return [n for n in names if n not in ("__msgtype__", PLACEHOLDER) and not n[0].isupper()]


def check_equal(ours, theirs, path):
    if isinstance(ours, dict):
        assert list(ours) == field_names(theirs), (path, list(ours), field_names(theirs))
        for name, value in ours.items():
            check_equal(value, getattr(theirs, name), f"{path}.{name}")
    elif isinstance(ours, list):
        assert len(ours) == len(theirs), path
        for i, (a, b) in enumerate(zip(ours, theirs, strict=True)):
            check_equal(a, b, f"{path}[{i}]")
    elif isinstance(theirs, (float, numpy.floating)):
        value = float(str(ours).split("(")[0])  # NaN(bits); a float32 has its own shortest digits
        same = value == theirs or numpy.float32(value) == theirs
        assert same or (math.isnan(value) and math.isnan(theirs)), (path, ours, theirs)
    elif isinstance(ours, str) and not isinstance(theirs, str):
        items = theirs if isinstance(theirs, bytes) else numpy.array(theirs).astype("u1").tobytes()
        assert base64.b64decode(ours) == items, path
    else:
        # The peers take `byte` or `char` as signed, and ROS 2 does not.
        assert ours == theirs or (128 <= ours <= 255 and ours - 256 == theirs), (path, ours, theirs)


def read_with_ridl(path):
    command = ["ridl", "bag", "cat", "--json", path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0 or "could not be decoded" in run.stderr, run.stderr
    lines = [json.loads(line) for line in run.stdout.split("\n") if line]
    assert [x["time_ns"] for x in lines] == sorted(x["time_ns"] for x in lines)
    topics = defaultdict(list)
    for line in lines:
        topics[line["topic"]].append((line["time_ns"], line["message"]))
    return topics


def check_topics(ours, theirs, path):
    assert set(ours) == set(theirs), (path, set(ours) ^ set(theirs))
    for topic, messages in theirs.items():
        messages.sort(key=lambda pair: pair[0])
        assert [t for t, _ in ours[topic]] == [t for t, _ in messages], (path, topic)
        for (time, a), (_, b) in zip(ours[topic], messages, strict=True):
            check_equal(a, b, f"{path} {topic} at {time}")


def open_store(connection):
    """A store with the bag's own types, and the name that it has for this one."""
    name, text = connection.msgtype, connection.msgdef.data
    if name.endswith("_Event"):  # rosbags has no services, so it is told how ROS 2 wraps them
        package = name.split("/")[0]
        request, response = (text or ADD_TWO_INTS).split("---\n")
        store = get_typestore(Stores.ROS2_JAZZY)
        name = f"{package}/msg/Event"
        event = "service_msgs/ServiceEventInfo info\nQ[<=1] request\nR[<=1] response\n"
        for part, fields in (("Q", request), ("R", response), ("Event", event)):
            store.register(get_types_from_msg(fields, f"{package}/msg/{part}"))
        return store, name
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(text, name))
    return store, normalize_msgtype(name)


def read_with_rosbags(path, is_known):
    topics, stores, refused = defaultdict(list), {}, 0
    with Reader(path) as reader:
        for connection, time, data in reader.messages():
            if not is_known(connection.msgdef.data):
                continue
            if connection.id not in stores:
                stores[connection.id] = open_store(connection)
            store, name = stores[connection.id]
            try:
                topics[connection.topic].append((time, store.deserialize_cdr(data, name)))
            except (AssertionError, SerdeError):
                refused += 1
    return {topic: messages for topic, messages in topics.items() if messages}, refused


def lacks_wstring(definition):
    """Neither Python reader has wide strings."""
    return not any(line.startswith("wstring") for line in definition.splitlines())


def check_our_file(path, schemas):
    ours, theirs, decoders = read_with_ridl(path), defaultdict(list), DecoderFactory()
    with open(path, "rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        for schema, channel, message in reader.iter_messages():
            text = schema.data.decode()
            if channel.topic in ours:
                schemas[schema.name] = {"text": text, "fields": list(ours[channel.topic][0][1])}
            if lacks_wstring(text):
                decoded = decoders.decoder_for("cdr", schema)(message.data)
                theirs[channel.topic].append((message.log_time, decoded))
            else:
                ours.pop(channel.topic, None)
    check_topics(ours, theirs, path)
    theirs, refused = read_with_rosbags(path, lacks_wstring)
    assert not refused
    check_topics(ours, theirs, path)


def check_ours(folder):
    """File by file, since the peers give the history of a split bag again with each file."""
    schemas, total = {}, 0
    for path in Path(folder).glob("*.mcap"):
        check_our_file(path, schemas)
        with Reader(path) as reader:
            total += reader.message_count
    with Reader(folder) as reader:
        assert 0 < total == reader.message_count == sum(1 for _ in reader.messages())
        assert total == sum(connection.msgcount for connection in reader.connections)
    Path("schemas.json").write_text(json.dumps(schemas))


def check_any(paths):
    agreed = refused = 0
    for path in paths:
        # Of a folder, rosbags skips the channels whose QoS is not that in metadata.yaml.
        files = [file for file in sorted(Path(path).glob("*")) if file.name != "metadata.yaml"]
        theirs = defaultdict(list)
        for file in files or [path]:
            topics, count = read_with_rosbags(file, lambda _: True)
            refused += count
            for topic, messages in topics.items():
                theirs[topic] += messages
                agreed += len(messages)
        check_topics(read_with_ridl(path), theirs, path)
    print(f"{len(paths)} bags: {agreed} messages agree, and both refuse {refused}")


if sys.argv[1] == "--ours":
    check_ours(sys.argv[2])
else:
    check_any(sys.argv[1:])

"""Usage: foreign.py styles|hostile

Makes that folder, with bags from other writers. Each style holds the messages of bags.h.
"""

import os
import random
import shutil
import sqlite3
import struct
import sys
from pathlib import Path

import lz4.frame
import zstandard
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

TYPE = "t/msg/Numbered"
MSG = "uint32 number\nuint8[] data\n"
IDL = (
    "=" * 80 + f"\nIDL: {TYPE}\nmodule t {{ module msg {{\n"
    "struct Numbered { uint32 number; sequence<uint8> data; }; }; };\n"
)
NUMBERS = range(300)
MAGIC = b"\x89MCAP0\r\n"
MIB = 1 << 20


def payload(number):
    return struct.pack("<III", 0x100, number, 60) + bytes([number % 256]) * 60


def write_rosbags(path, storage, mode=None, numbers=NUMBERS):
    writer = Writer(path, version=9, storage_plugin=storage)
    if mode:
        writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        topics = [
            writer.add_connection(f"/c{i}", TYPE, msgdef=MSG, rihs01="RIHS01_" + "0" * 64)
            for i in range(3)
        ]
        for number in numbers:
            writer.write(topics[number % 3], number, payload(number))


def write_mcap(path, numbers=NUMBERS, schema=("ros2msg", MSG), data=payload, **options):
    with open(path, "wb") as stream:
        writer = McapWriter(stream, **{"chunk_size": 2000, **options})
        writer.start("ros2")
        schema_id = writer.register_schema(TYPE, schema[0], schema[1].encode())
        topics = [writer.register_channel(f"/c{i}", "cdr", schema_id) for i in range(3)]
        writer.add_attachment(0, 0, "note", "text/plain", b"skipped")
        for number in numbers:
            writer.add_message(topics[number % 3], number, data(number), number)
        writer.finish()


def write_old_folder(folder):
    """Version 2 named files with their folder. Each file holds every other message."""
    os.mkdir(folder)
    for part in range(2):
        write_mcap(f"{folder}/old_{part}.mcap", NUMBERS[part::2])
    write_mcap(f"{folder}/unlisted.mcap")
    text = (
        "rosbag2_bagfile_information:\n  version: 2\n  storage_identifier: mcap\n"
        "  relative_file_paths: [old/old_0.mcap, 'old/old_1.mcap']  # saved on Windows\n"
    )
    Path(folder, "metadata.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")


def write_killed_sqlite(folder):
    """Its messages are still in the write-ahead log, and it has no metadata.yaml."""
    write_rosbags("live", StoragePlugin.SQLITE3, numbers=[])
    database = sqlite3.connect("live/live.db3", isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = OFF")
    rows = [(number % 3 + 1, number, payload(number)) for number in NUMBERS]
    database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    shutil.copytree("live", folder, ignore=shutil.ignore_patterns("*.yaml"))
    database.close()
    shutil.rmtree("live")


def write_styles():
    shuffled = random.Random(1).sample(NUMBERS, len(NUMBERS))
    for storage in StoragePlugin:
        name = f"rosbags {storage.name.lower()}"
        write_rosbags(name, storage)
        write_rosbags(f"{name} file", storage, CompressionMode.FILE)
        write_rosbags(f"{name} message", storage, CompressionMode.MESSAGE)
    write_rosbags("shuffled", StoragePlugin.SQLITE3, numbers=shuffled)
    os.rename("shuffled", "shuffled 100%? #1 录")
    os.link(next(Path("rosbags sqlite3 file").glob("*.zstd")), "alone.db3.zstd")
    os.link(next(Path("rosbags sqlite3 message").glob("*.db3")), "alone.db3")
    write_old_folder("old")
    write_killed_sqlite("killed")
    write_mcap("lz4.mcap", compression=CompressionType.LZ4)
    write_mcap("shuffled.mcap", shuffled, compression=CompressionType.NONE)
    write_mcap("idl.mcap", schema=("ros2idl", IDL))
    write_mcap("unchunked.mcap", shuffled, use_chunking=False)
    write_mcap("no message index.mcap", index_types=IndexType.CHUNK)
    write_mcap("no statistics.mcap", use_statistics=False)
    write_mcap("no schemas in summary.mcap", repeat_schemas=False)
    bare = {"repeat_channels": False, "repeat_schemas": False, "use_summary_offsets": False}
    write_mcap("no summary.mcap", index_types=IndexType.NONE, use_statistics=False, **bare)


def record(opcode, content):
    return struct.pack("<BQ", opcode, len(content)) + content


def chunk(compression, size, data):
    head = struct.pack("<QQQII", 0, 0, size, 0, len(compression)) + compression
    return record(6, head + struct.pack("<Q", len(data)) + data)


def write_hostile():
    zeros = bytes(64 * MIB)
    for name, frame in (("zstd", zstandard.compress(zeros)), ("lz4", lz4.frame.compress(zeros))):
        Path(f"{name}-bomb.mcap").write_bytes(MAGIC + chunk(name.encode(), 2048 * MIB, frame * 32))
        Path(f"{name}-lie.mcap").write_bytes(MAGIC + chunk(name.encode(), 1000, frame * 32))
    bomb = zstandard.ZstdCompressor(write_content_size=False).compress(zeros) * 64
    write_mcap("message-bomb.mcap", [0], data=lambda _: bomb)
    Path("file-bomb.mcap.zstd").write_bytes(zstandard.compress(MAGIC) + bomb)

    def message(time):
        return record(5, struct.pack("<HIQQ", 1, 0, time, time) + payload(0))

    channel = record(4, struct.pack("<HHIII", 1, 0, 0, 0, 0))
    head = message(0) + message(1) + struct.pack("<BQ", 0x80, len(zeros))
    wide = chunk(b"zstd", len(head) + len(zeros), zstandard.compress(head + zeros))
    Path("overlap.mcap").write_bytes(MAGIC + channel + wide * 8)

    Path("record-length.mcap").write_bytes(MAGIC + struct.pack("<BQ", 3, 1 << 62) + bytes(100))
    Path("sparse.mcap").write_bytes(MAGIC + struct.pack("<BQ", 3, 2048 * MIB))
    os.truncate("sparse.mcap", 2048 * MIB + 17)
    write_mcap("sequence-length.mcap", [0], data=lambda _: struct.pack("<III", 0x100, 0, 2**32 - 1))
    sqlite3.connect("endless-view.db3").execute(
        "CREATE VIEW topics AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT 1 FROM n) "
        "SELECT id FROM n"
    )
    write_rosbags("times", StoragePlugin.SQLITE3, numbers=[0, 1])
    with sqlite3.connect("times/times.db3") as database:
        database.execute("UPDATE messages SET timestamp = (2 * timestamp - 1) << 62")
    os.mkdir("nested")
    write_mcap("nested/nested.mcap")
    Path("nested/metadata.yaml").write_text("[" * 10_000_000)


os.mkdir(sys.argv[1])
os.chdir(sys.argv[1])
{"styles": write_styles, "hostile": write_hostile}[sys.argv[1]]()

import re
import subprocess
import sys

from support import BIN, HERE, PING, ROOT

PROGRAM = """
import ridl
from ridl_contracts import test_py_Everything

def use(node: ridl.Node, message: test_py_Everything) -> None:
    for each in node.connect("test/everything", latest_only=True):
        reveal_type(each.pose.header.frame_id)  # str
        each.poze  # has no attribute "poze"
    reveal_type(message.few)  # _16Bit
    reveal_type(message.labels[0].rank)  # int
    reveal_type(message.from_ + message.float)  # float
    message.pose.pose.position = (1, 2, 3)
    reveal_type(message.GREETING)  # str
    message.data = b"abc"
    message.i32 = "1"  # Incompatible types in assignment
    with node.provide("test/inbox").take() as image:
        reveal_type(image.width)  # int
    reveal_type(node.connect("robonix/system/debug/ping", "echo").call(data="").data)  # str
    for call in node.provide("test/process"):
        reveal_type(call.request.encoding)  # str
    reveal_type(node.connect("not/generated"))  # Any
"""


def test_mypy_knows_the_fields(tmp_path):
    subprocess.run([BIN / "ridlc", "--pyi", "-o", tmp_path, HERE / "contracts", PING], check=True)
    (tmp_path / "program.py").write_text(PROGRAM)
    cache = BIN.parent / "mypy"
    report = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--cache-dir", cache, "program.py"],
        cwd=tmp_path,
        env={"MYPYPATH": f"{tmp_path}:{ROOT}/tools/python"},
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    said = re.findall(r"^(\S+):(\d+): \w+: (.*)", report, re.MULTILINE)
    wanted = [
        (n, line.split("# ")[1]) for n, line in enumerate(PROGRAM.split("\n"), 1) if "#" in line
    ]
    assert [(file, int(n)) for file, n, _ in said] == [("program.py", n) for n, _ in wanted], report
    assert all(words in text for (_, words), (_, _, text) in zip(wanted, said, strict=True)), report

import faulthandler
import os
import signal
import subprocess
import sys
import tempfile

import pytest
import ridl
from support import BIN, HERE, ROOT


def pytest_report_teststatus(report):
    """tools/dev counts test cases from lines like Criterion's."""
    if os.environ.get("CRITERION_ENABLE_TAP") and (report.when == "call" or not report.passed):
        skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        line = f"\n{'not ok' if report.failed else 'ok'} - {report.nodeid.replace(' ', '')}{skip}\n"
        return report.outcome, line, report.outcome.upper()
    return None


@pytest.fixture(scope="session", autouse=True)
def domain():
    """One broker for all tests, which a node keeps alive."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.dump_traceback_later(240, exit=True, file=sys.__stderr__)
    with tempfile.TemporaryDirectory() as folder:
        for setting in ("RIDL_DOMAIN", "RIDL_REMAP", "RIDL_AUTOSTART"):
            os.environ.pop(setting, None)
        os.environ["RIDL_DIR"] = folder
        os.environ["RIDL_PATH"] = f"{HERE}/contracts:{ROOT}/examples/velocity"
        with ridl.Node("test.anchor"):
            yield
        subprocess.run(["flock", "--timeout", "5", folder, "true"], check=False)


@pytest.fixture
def node():
    with ridl.Node("test.node") as opened:
        yield opened


@pytest.fixture
def pair(node):
    """Gives a contract's provider and consumer, linked."""

    def open_both(contract, provide=None, **options):
        provider = node.provide(contract, **(provide or {}))
        consumer = node.connect(contract, node.name, **options)
        provider.wait_for_peers(timeout=30)
        consumer.wait_for_peers(timeout=30)
        return provider, consumer

    return open_both


@pytest.fixture
def start():
    """Starts a built program, or Python, and ends it after the test."""
    started = []

    def run(program, *arguments):
        command = (
            [sys.executable, "-u"] if program == "python" else ["stdbuf", "-oL", BIN / program]
        )
        process = subprocess.Popen(
            [*command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        started.append(process)
        return process

    yield run
    for process in started:
        process.terminate()
        process.wait()
        process.stdout.close()

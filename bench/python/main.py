"""ridl's Python package against iceoryx2's, between two processes. Exits 1 if a target is missed."""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from multiprocessing.connection import Connection, wait
from typing import Any

from subjects import SUBJECTS, Case, End, open_floor

VGA = (480, 640)
SIZES = [Case("latency", "spin", shape) for shape in ((32, 32), VGA, (2048, 2048))]
RATE = Case("rate", "spin")
ASLEEP = Case("latency", "sleep")
FLOOR = ASLEEP, "floor"
CASES = [
    Case("latency", "spin"),
    *SIZES,
    Case("latency", "auto"),
    Case("latency", "auto", VGA),
    ASLEEP,
    Case("latency", "sleep", VGA),
    RATE,
]
TRIPS, WARM_UP, FLOOD = 300, 30, 10_000
Rounds = dict[tuple[Case, str], list[float]]


def check(received: float, number: int) -> None:
    if received != number:
        raise RuntimeError(f"{received} came instead of {number}")


def lead(end: End, case: Case) -> float:
    """Half of the median round trip in microseconds, or the poses read in a second."""
    send, receive = end
    if case.measure == "rate":
        send(0)
        start = time.perf_counter()
        for number in range(FLOOD):
            if (received := receive()) != number:
                check(received, number)
        return FLOOD / (time.perf_counter() - start)
    trips = []
    for number in range(WARM_UP + TRIPS):
        start = time.perf_counter()
        send(number)
        received = receive()
        trips.append(time.perf_counter() - start)
        check(received, number)
    return statistics.median(trips[WARM_UP:]) / 2 * 1e6


def follow(end: End, case: Case) -> float:
    send, receive = end
    if case.measure == "rate":
        receive()
        for number in range(FLOOD):
            send(number)
    else:
        for _ in range(WARM_UP + TRIPS):
            send(int(receive()))
    return 0


def work(side: int, orders: Connection) -> None:
    """An order first opens its ends, and from then on takes a turn with them."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[-1 - side]})
    ends: dict[tuple[Case, str], End] = {}
    while order := orders.recv():
        case, subject = order
        if order in ends:
            orders.send((follow if side else lead)(ends[order], case))
        else:
            own, other = (f"bench.{CASES.index(case)}.{each}" for each in (side, 1 - side))
            ends[order] = (
                open_floor(own, other) if order == FLOOR else SUBJECTS[subject](case, own, other)
            )
            orders.send(0)


def measure(count: int) -> Rounds:
    context = multiprocessing.get_context("spawn")
    pipes = [context.Pipe() for _ in range(2)]
    workers = [context.Process(target=work, args=(i, pipes[i][1]), daemon=True) for i in range(2)]
    for worker in workers:
        worker.start()

    def order(what: tuple[Case, str]) -> Any:
        for pipe, _ in pipes:
            pipe.send(what)
        for pipe, _ in pipes:
            if pipe not in wait([pipe, *(worker.sentinel for worker in workers)]):
                sys.exit("a worker has died")
        leaders, _ = (pipe.recv() for pipe, _ in pipes)
        return leaders

    turns = [(case, subject) for case in CASES for subject in SUBJECTS]
    turns.insert(turns.index((ASLEEP, "ridl")), FLOOR)
    rounds: Rounds = defaultdict(list)
    for turn in turns * 2:  # to open, and to warm up
        order(turn)
    for number in range(count):
        for turn in reversed(turns) if number % 2 else turns:
            rounds[turn].append(order(turn))
    for worker, (pipe, _) in zip(workers, pipes, strict=True):
        pipe.send(None)
        worker.join()
    return rounds


def ratio(above: list[float], below: list[float]) -> float:
    """Round by round, since the machine's speed drifts."""
    return statistics.median(a / b for a, b in zip(above, below, strict=True))


def verdict(what: str, measured: str, holds: bool) -> bool:
    print(f"{'holds ' if holds else 'MISSED'}  {what}: {measured}")
    return holds


def report(rounds: Rounds) -> bool:
    print(f"{'':28}{'ridl':>12}{'iceoryx2':>12}{'ratio':>8}")
    ratios = {case: ratio(rounds[case, "ridl"], rounds[case, "iceoryx2"]) for case in CASES}
    for case in CASES:
        ours, theirs = (statistics.median(rounds[case, subject]) for subject in SUBJECTS)
        label, form = ("poses a second", "12,.0f") if case == RATE else (f"{case}, µs", "12.2f")
        print(f"{label:28}{ours:{form}}{theirs:{form}}{ratios[case]:8.2f}")
    floor = statistics.median(rounds[FLOOR])
    share = ratio(rounds[FLOOR], rounds[ASLEEP, "iceoryx2"])
    print(f"\nA bare pipe, asleep, takes {floor:.2f} µs: {share:.2f}x of iceoryx2's pose.\n")
    sizes = [ratio(rounds[case, "ridl"], rounds[SIZES[0], "ridl"]) for case in SIZES]
    spread, rate = max(sizes) / min(sizes), statistics.median(rounds[RATE, "ridl"])
    verdicts = [
        verdict(f"{case}, at most 0.5x iceoryx2", f"{ratios[case]:.2f}x", ratios[case] <= 0.5)
        for case in CASES
        if case.measure == "latency"
    ]
    verdicts.append(verdict("flat in size, within 1.25x", f"{spread:.2f}x", spread <= 1.25))
    verdicts.append(verdict("at least 500,000 poses a second", f"{rate:,.0f}", rate >= 500_000))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench python", description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    count = parser.parse_args().rounds
    if count < 1:
        parser.error("--rounds must be 1 or more")
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("the benchmark needs two cores")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["RIDL_DIR"] = f"{folder}/ridl"
        return 0 if report(measure(count)) else 1


if __name__ == "__main__":
    sys.exit(main())

"""No order of closing, collecting or forking shows memory that is freed or changing."""

import ctypes
import gc
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import ridl
from support import DEPTH, PATIENCE, PROCESS, wait_until

SIDE = 128


def image(value):
    return ridl.from_image(np.full((SIDE, SIDE), value, "u4").view("i4"))


def is_all(array, value):
    return array.size == SIDE * SIDE and bool((array == value).all())


def fill(loan, value):
    pixels = ridl.alloc_image(loan, SIDE, SIDE, "32SC1")
    pixels[:] = value
    return pixels


def churn(publisher):
    """Enough to go round all of its slots."""
    for _ in range(300):
        publisher.publish(image(0xFFFF))


def test_a_taken_sample_is_read_only(pair):
    publisher, subscriber = pair(DEPTH)
    publisher.publish(image(1))
    frame = subscriber.take(PATIENCE)
    with pytest.raises(ValueError, match="read-only"):
        frame.data[0] = 2
    with pytest.raises(ValueError, match="WRITEABLE"):
        ridl.as_image(frame).flags.writeable = True
    with pytest.raises(AttributeError, match="read-only"):
        frame.header.stamp.sec = 2


def test_a_view_outlives_its_node_and_holds_nobody_back(node):
    publisher = node.provide(DEPTH, timeout=0)
    with ridl.Node("test.reader") as reader:
        subscriber = reader.connect(DEPTH, node.name, lossless=True)
        publisher.wait_for_peers(timeout=PATIENCE)
        publisher.publish(image(7), header={"frame_id": "kept"})
        frame = subscriber.take(PATIENCE)
        corner, header = ridl.as_image(frame)[::-1], frame.header
    del frame, reader, subscriber
    wait_until(lambda: publisher.peers == 0)
    churn(publisher)
    node.close()
    gc.collect()
    assert is_all(corner, 7) and header.frame_id == "kept"


def test_a_closed_provider_with_a_view_makes_way_for_its_successor(node, pair):
    inbox, sender = pair("test/inbox")
    sender.publish(image(1))
    first = ridl.as_image(inbox.take(PATIENCE))
    inbox.close()
    wait_until(lambda: sender.peers == 0)
    with pytest.raises(ridl.NoProvider):
        sender.publish(image(2))
    inbox = node.provide("test/inbox")
    sender.wait_for_peers(timeout=PATIENCE)
    for value in range(2, 200):
        sender.publish(image(value))
        assert is_all(ridl.as_image(inbox.take(PATIENCE)), value)
    assert is_all(first, 1)


def test_holding_too_many_says_to_copy(pair):
    publisher, subscriber = pair(DEPTH, max_holds=2)
    for value in range(5):
        publisher.publish(image(value))
    views = [subscriber.take(PATIENCE).data, subscriber.take(PATIENCE).header]
    with pytest.raises(ridl.Limit, match="all 2 holds .* ridl.copy"):
        subscriber.take(PATIENCE)
    views.append(views)  # only the collector can free them
    del views
    copies = [ridl.copy(subscriber.take(PATIENCE)) for _ in range(3)]
    churn(publisher)
    assert all(is_all(ridl.as_image(one), 2 + i) for i, one in enumerate(copies))


@pytest.mark.parametrize("is_sent", [True, False])
def test_a_loans_arrays_are_frozen_at_its_end_and_never_change(pair, is_sent):
    publisher, subscriber = pair(DEPTH)
    loan = publisher.loan(4 * SIDE * SIDE)
    pixels = fill(loan, 5)
    (publisher.publish if is_sent else ridl.discard)(loan)
    if is_sent:
        assert is_all(ridl.as_image(subscriber.take(PATIENCE)), 5)
    with pytest.raises(ValueError, match="read-only"):
        pixels[0, 0] = 6
    with pytest.raises(ValueError, match="WRITEABLE"):
        pixels.flags.writeable = True
    with pytest.raises(ridl.Invalid, match="sent or discarded"):
        loan.width = 1
    with pytest.raises(ridl.Invalid, match="sent or discarded"):
        publisher.publish(loan)
    churn(publisher)
    publisher.close()
    wait_until(lambda: subscriber.peers == 0)
    del loan, publisher
    assert is_all(pixels, 5)


@pytest.mark.parametrize(
    "derive", [lambda a: a[1:], np.transpose, memoryview, lambda a: np.frombuffer(a, "u1")]
)
def test_publishing_raises_while_a_derived_view_lives(pair, derive):
    publisher, subscriber = pair(DEPTH)
    loan = publisher.loan(4 * SIDE * SIDE)
    pixels = fill(loan, 1)
    view = derive(pixels)
    with pytest.raises(ridl.LiveView, match="nothing was sent"):
        publisher.publish(loan)
    pixels[:] = 2
    del view
    publisher.publish(loan)
    assert is_all(ridl.as_image(subscriber.take(PATIENCE)), 2)


class Subclass(np.ndarray):
    pass


UNCOUNTED_VIEWS = {
    "as_strided": np.lib.stride_tricks.as_strided,
    "subclass": lambda array: array.view(Subclass),
    "ctypes": np.ctypeslib.as_ctypes,
    "dlpack": np.from_dlpack,
}


def scribble(address):
    ctypes.memset(address, 0, 4 * SIDE * SIDE)


@pytest.mark.parametrize("is_array_kept", [True, False])
@pytest.mark.parametrize("kind", UNCOUNTED_VIEWS)
def test_a_view_that_numpy_does_not_count_cannot_change_what_was_sent(pair, kind, is_array_kept):
    publisher, subscriber = pair(DEPTH, {"max_loans": 1})
    for value in range(1, 40):
        with publisher.loan(4 * SIDE * SIDE) as loan:
            pixels = fill(loan, value)
            view, address = UNCOUNTED_VIEWS[kind](pixels), pixels.ctypes.data
            pixels = pixels if is_array_kept else None
        frame = subscriber.take(PATIENCE)
        scribble(address)
        assert is_all(ridl.as_image(frame), value) and is_all(np.asarray(view), 0)
        del view, pixels, loan


@pytest.mark.parametrize("scope", ["{}", "def f(): {}\nf()", "def f(): {}; lambda: pixels\nf()"])
def test_an_array_in_a_variable_is_sent_with_no_copy(pair, scope):
    publisher, subscriber = pair(DEPTH, {"transport": "shm"}, transport="shm")
    steps = "pixels = fill(loan, 1); publisher.publish(loan); scribble(pixels.ctypes.data)"
    names = {"publisher": publisher, "loan": publisher.loan(4 * SIDE * SIDE)}
    exec(scope.format(steps), {**globals(), **names})  # noqa: S102
    assert is_all(ridl.as_image(subscriber.take(PATIENCE)), 0)


def test_a_dropped_endpoint_closes_though_its_arrays_are_kept(node, pair):
    publisher, _ = pair(DEPTH)
    with publisher.loan(4 * SIDE * SIDE) as loan:
        pixels = fill(loan, 1)
    server, client = pair(PROCESS)
    views = exchange(server, client, 1)
    del publisher, client
    node.provide(DEPTH).close()
    wait_until(lambda: server.peers == 0)
    assert all(is_all(view, 1) for view in [pixels, *views])


def test_loans_come_back_unless_their_arrays_are_kept(node):
    publisher = node.provide(DEPTH, max_loans=3)
    for _ in range(20):
        publisher.loan()
        with publisher.loan(4 * SIDE * SIDE) as loan:
            pixels = fill(loan, 1)
    kept = [pixels]
    with pytest.raises(ridl.Limit, match="all 3 loans .* Copy"):
        for _ in range(3):
            with publisher.loan(4 * SIDE * SIDE) as loan:
                kept.append(fill(loan, 1))


def test_a_value_cannot_end_the_loan_that_it_is_written_to(node):
    publisher = node.provide(DEPTH)
    loan = publisher.loan()

    class Sly:
        def __index__(self):
            with pytest.raises(ridl.Invalid, match="being written"):
                publisher.publish(loan)
            node.close()
            return 3

    loan.width = Sly()
    assert loan.width == 3
    with pytest.raises(ridl.Closed):
        publisher.publish(loan)


def exchange(server, client, value):
    """Gives a view of each thing that either end saw."""
    request = client.loan(4 * SIDE * SIDE)
    views = [fill(request, value)]
    goal = client.send(request)
    call = server.take(PATIENCE)
    call.accept()
    for loan, send in [(call.loan_progress, call.progress), (call.loan, call.reply)]:
        views.append(fill(loan(4 * SIDE * SIDE), value))  # the next replaces it
        answer = loan(4 * SIDE * SIDE)
        views.append(fill(answer, value))
        send(answer)
    return [*views, *map(ridl.as_image, [call.request, *goal, goal.result()])]


@pytest.mark.parametrize("first_closed", [0, 1])
def test_views_outlive_their_call_and_both_its_ends(pair, first_closed):
    ends = list(pair(PROCESS))
    views = exchange(*ends, 3)
    for value in range(40):
        assert all(is_all(view, value) for view in exchange(*ends, value))
    ends[first_closed].close()
    wait_until(lambda: ends[not first_closed].peers == 0)
    ends[not first_closed].close()
    ends.clear()
    assert len(views) == 8 and all(is_all(view, 3) for view in views)


def test_a_closed_server_with_a_view_makes_way_for_its_successor(node, pair):
    server, client = pair(PROCESS)
    goal = client.send(image(4))
    call = server.take(PATIENCE)
    server.close()
    with pytest.raises(ridl.PeerLost):
        goal.result(PATIENCE)
    with pytest.raises(ridl.Closed):
        call.accept()
    server = node.provide(PROCESS)
    client.wait_for_peers(timeout=PATIENCE)
    for value in range(40):
        exchange(server, client, value)
    assert is_all(ridl.as_image(call.request), 4)


def test_a_forked_childs_views_stay_still_and_its_writes_stay_its_own(node, pair):
    publisher, subscriber = pair(DEPTH)
    publisher.publish(image(8))
    frame = subscriber.take(PATIENCE)
    taken, loan = ridl.as_image(frame), publisher.loan(4 * SIDE * SIDE)
    lent = fill(loan, 9)
    go, tell = os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.read(go, 1)
            assert is_all(taken, 8) and is_all(lent, 9) and frame.encoding == "32SC1"
            lent[:] = 0
            for use in (subscriber.take, publisher.loan, lambda: setattr(loan, "encoding", "x")):
                with pytest.raises(ridl.Closed, match="forked child"):
                    use()
            node.close()
            frame = taken = loan = lent = publisher = subscriber = None
            status = 0
        finally:
            os._exit(status)
    del frame, taken
    churn(publisher)
    os.write(tell, b"!")
    assert os.waitpid(child, 0)[1] == 0
    assert is_all(lent, 9) and not subscriber.closed


@pytest.mark.parametrize("seed", range(3))
def test_threads_share_and_close_endpoints_in_any_order(node, pair, seed):
    publisher, subscriber = pair(DEPTH, max_holds=32)
    server, client = pair(PROCESS)
    ends, kept = [publisher, subscriber, server, client, node], []

    def publish(value):
        with publisher.loan(4 * SIDE * SIDE) as loan:
            pixels = fill(loan, value)
        return pixels

    def serve(value):
        with server.take(0.001) as call:
            call.accept()
            call.reply(image(value))
            return ridl.as_image(call.request)

    steps = [
        publish,
        serve,
        lambda _: ridl.as_image(subscriber.take(0.001)),
        lambda value: ridl.as_image(client.call(image(value), timeout=0.002)),
    ]

    def work(chance):
        for turn in range(100):
            with suppress(ridl.Error):
                view = chance.choice(steps)(chance.randrange(1000))
                kept.append((view, view[0, 0]))
                del kept[: -chance.randrange(1, 6)]
            assert all(is_all(view, value) for view, value in kept.copy())
            if turn > 60 and chance.random() < 0.05:
                chance.choice(ends).close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [random.Random(4 * seed + i) for i in range(4)]))
    node.close()
    assert kept and all(is_all(view, value) for view, value in kept)


def test_all_is_given_back_with_the_last_view():
    def use():
        with ridl.Node("test.brief") as node:
            server, client = node.provide(PROCESS), node.connect(PROCESS, node.name)
            client.wait_for_peers(timeout=PATIENCE)
            return exchange(server, client, 1)

    def descriptors():
        return len(os.listdir("/proc/self/fd"))

    use()
    gc.collect()
    before = descriptors()
    views = use()
    assert descriptors() > before
    del views
    wait_until(lambda: descriptors() <= before)

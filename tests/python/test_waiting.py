"""Threads, signals, child processes and asyncio."""

import asyncio
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import ridl
from support import DEPTH, NAVIGATE, PATIENCE, PING, POSE, PROCESS, line_with, wait_until


def test_a_timeout_has_the_librarys_sentence(node):
    poses = node.connect(POSE, "test.absent")
    assert poses.poll() is None
    for take in (poses.take, lambda timeout: asyncio.run(poses.take_async(timeout))):
        with pytest.raises(TimeoutError, match=f"no provider 'test.absent' of {POSE} is linked"):
            take(0.002)
        with pytest.raises(ValueError, match="seconds"):
            take(-1)
    with pytest.raises(ridl.Timeout, match="no provider 'test.absent'"):
        node.connect(PING, "test.absent").call(timeout=0.002)


def test_iterating_outlasts_a_provider_and_ends_at_close(node):
    poses = node.connect(POSE, node.name, lossless=True)
    seen = []
    reader = threading.Thread(target=lambda: seen.extend(pose.pose.position.x for pose in poses))
    reader.start()
    for life in range(2):
        with node.provide(POSE, depth=8) as publisher:  # so it waits for the thread
            for x in range(500):
                publisher.publish(pose={"position": (500 * life + x, 0, 0)})
        wait_until(lambda life=life: len(seen) == 500 * (life + 1))
    node.close()
    reader.join()
    assert seen == list(range(1000))
    with pytest.raises(ridl.Closed):
        poses.take()


@pytest.mark.parametrize("wait", ["auto", "spin"])
def test_ctrl_c_ends_each_wait(node, wait):
    poses, pings = node.connect(POSE, wait=wait), node.connect(PING, "test.absent", wait=wait)
    for block in (poses.take, lambda: list(poses), pings.call):
        timer = threading.Timer(0.01, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            block()


def test_a_loop_that_is_left_can_be_taken_up_again(pair):
    publisher, poses = pair(POSE)
    for x in range(3):
        publisher.publish(pose={"position": (x, 0, 0)})
        assert next(iter(poses)).pose.position.x == x


def test_a_publish_that_waits_ends_at_ctrl_c_at_close_and_at_its_timeout(pair):
    def block(timeout):
        publisher, frames = pair(
            DEPTH, {"timeout": timeout, "max_loans": 1}, lossless=True, depth=1
        )
        publisher.publish(header={"frame_id": "first"})
        return publisher, frames

    publisher, frames = block(1000)
    timer = threading.Timer(0.01, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        publisher.publish(header={"frame_id": "interrupted"})
    assert frames.take(PATIENCE).header.frame_id == "first"
    publisher.publish(header={"frame_id": "second"})
    closer = threading.Timer(0.01, publisher.close)
    closer.start()
    with pytest.raises(ridl.Closed):
        publisher.publish()
    assert frames.take(PATIENCE).header.frame_id == "second"
    closer.join()
    publisher, frames = block(0.06)
    with pytest.raises(ridl.Full, match="not sent"):
        publisher.publish()


def test_the_interpreter_exits_with_views_and_waiting_threads(start):
    script = f"""
import ridl, threading
node = ridl.Node("test.exit")
out, poses = node.provide("{POSE}"), node.connect("{POSE}", "test.exit")
out.publish(); kept, loan = poses.take(), out.loan()
threading.Thread(target=poses.take, daemon=True).start()
print("ready")
"""
    process = start("python", "-c", script)
    assert line_with(process, "ready") and process.communicate()[0] == "" and process.wait() == 0


def shout(text):
    with ridl.Node("test.child") as node:
        node.connect(PING, "test.node").call(data=text, timeout=PATIENCE)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_opens_its_own_node(node, method):
    server = node.provide(PING)
    child = multiprocessing.get_context(method).Process(target=shout, args=[method])
    child.start()
    call = server.take(PATIENCE)
    assert (call.request.data, call.client) == (method, "test.child")
    call.reply()
    child.join()
    assert child.exitcode == 0


def test_threads_share_a_client(pair):
    server, client = pair(PING)
    with ThreadPoolExecutor(5) as pool:
        pool.submit(lambda: [call.reply(call.request) for call in server])
        echoes = list(
            pool.map(lambda n: client.call(data=str(n), timeout=PATIENCE).data, range(200))
        )
        server.close()
    assert echoes == [str(n) for n in range(200)]


def test_each_outcome_is_an_exception(pair):
    server, client = pair(PROCESS)

    def end(how, error, words):
        goal = client.send()
        how(server.take(PATIENCE))
        with pytest.raises(error, match=words) as caught:
            goal.result(PATIENCE)
        return caught.value

    def crash(call):
        with pytest.raises(KeyError), call:
            raise KeyError("lens")

    assert end(lambda call: call.reject("busy"), ridl.Rejected, "rejected: busy").reason == "busy"
    end(lambda call: None, ridl.Failed, "dropped the call unanswered")
    end(crash, ridl.Failed, "KeyError..lens")
    failure = end(lambda call: (call.accept(), call.fail({"width": 2})), ridl.Failed, "failed")
    given_up = end(lambda call: (call.accept(), call.cancelled(width=3)), ridl.Cancelled, PROCESS)
    assert (failure.result.width, given_up.result.width) == (2, 3)


def test_calls_that_are_forgotten_free_their_places(pair):
    server, client = pair(PING, max_calls=2)
    opening = client.send()  # the first answer brings its memory, and so takes time to arrive
    server.take(PATIENCE).reply()
    opening.result(PATIENCE)
    for _ in range(10):
        client.send()
        server.take(PATIENCE).reply()
    first, second = client.send(), client.send()
    with pytest.raises(ridl.Full, match="all 2 calls"):
        client.send()
    with pytest.raises(ridl.Timeout):
        first.result(0)
    assert not first.done and not second.done


def test_asyncio_serves_and_calls_side_by_side(pair):
    server, client = pair(PING, max_calls=8)

    async def main():
        async def answer(call):
            await asyncio.sleep(0.001 * (int(call.request.data) % 3))
            call.reply(data=call.request.data * 2)

        async def serve():
            async with asyncio.TaskGroup() as tasks:
                async for call in server:
                    tasks.create_task(answer(call))

        serving = asyncio.create_task(serve())
        replies = await asyncio.gather(*(client.call_async(data=str(n)) for n in range(30)))
        server.close()
        await serving
        return [reply.data for reply in replies]

    assert asyncio.run(asyncio.wait_for(main(), PATIENCE)) == [str(n) * 2 for n in range(30)]


def test_asyncio_is_woken_by_the_sample_and_a_cancelled_take_loses_none(node, monkeypatch):
    monkeypatch.setattr("ridl._waiting.LONGEST_SLEEP", 1000)
    poses = node.connect(POSE, node.name)

    async def main():
        linking = asyncio.create_task(poses.wait_for_peers_async())
        await asyncio.sleep(0.002)
        publisher = node.provide(POSE)
        await linking
        for x in range(20):
            taking = asyncio.create_task(poses.take_async())
            await asyncio.sleep(0.001)
            publisher.publish(pose={"position": (x, 0, 0)})
            if x % 2:
                taking.cancel()
                taking = poses.take_async()
            assert (await taking).pose.position.x == x

    asyncio.run(asyncio.wait_for(main(), PATIENCE))


def test_asyncio_follows_a_goal(pair):
    server, client = pair(PROCESS)

    async def main():
        goal = client.send(width=3)
        call = await server.take_async(PATIENCE)
        call.accept()
        for width in range(call.request.width):
            call.progress(width=width)
        asyncio.get_running_loop().call_later(0.002, lambda: call.reply(height=9))
        assert [preview.width async for preview in goal] == [0, 1, 2]
        assert (await goal).height == 9

    asyncio.run(main())


def test_a_call_that_is_given_up_cancels_its_goal(pair):
    server, client = pair(NAVIGATE)

    async def main():
        calling = asyncio.create_task(client.call_async())
        call = await server.take_async(PATIENCE)
        call.accept()
        calling.cancel()
        await asyncio.wait([calling])
        assert call.cancel_asked and call.deadline is None

    asyncio.run(main())

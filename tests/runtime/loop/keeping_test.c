/* A callback that keeps all that its endpoint may hold. */
#include "tests/runtime/loop/cast.h"

#include <pthread.h>
#include <unistd.h>

RUNTIME_SUITE(keeping);

static struct {
    void *endpoint;
    const void *message;
    int count;
} kept;

static void keep(const void *message)
{
    assert_ok(ridl_keep(kept.endpoint));
    kept.message = message;
    kept.count++;
}

static void keep_frame(const Frame *frame, const ridl_sample_info *info, void *unused)
{
    (void)info, (void)unused;
    keep(frame);
}

static void *release_soon(void *unused)
{
    (void)unused;
    usleep(2000);
    assert_ok(ridl_release(kept.endpoint, kept.message));
    return NULL;
}

LoopTest(keeping, the_next_sample_waits_for_another_threads_release)
{
    ridl_node *node = open_node("camera");
    kept.endpoint = connect_frames(node, NULL, SUBSCRIBING(.max_holds = 1));
    assert_ok(prm_camera_depth_on_sample(kept.endpoint, keep_frame, NULL));
    send_frames(provide_frames(node, NULL), 1, 6, SMALL);
    run_until(node, kept.count == 1);
    for (int number = 1; number <= 5; number++) {
        drain(node);
        assert_equal(frame_number(kept.message), number);
        pthread_t worker;
        assert_equal(pthread_create(&worker, NULL, release_soon, NULL), 0);
        run_until(node, kept.count > number);
        pthread_join(worker, NULL);
    }
}

static void keep_update(const ridl_update *update, void *unused)
{
    (void)unused;
    keep(update->message);
}

LoopTest(keeping, the_next_reply_waits_for_a_release)
{
    ridl_node *node = open_node("echo");
    provide_echo(node);
    Caller *caller;
    assert_ok(
        system_debug_ping_connect(node, "echo", &(ridl_client_options){.max_holds = 1}, &caller));
    assert_ok(ridl_wait_for_peers(caller, 1, PATIENCE));
    assert_ok(system_debug_ping_on_update(kept.endpoint = caller, keep_update, NULL));
    for (int i = 0; i < 5; i++)
        send_text(caller, "", RIDL_FOREVER);
    for (int number = 1; number <= 5; number++) {
        run_until(node, kept.count == number);
        drain(node);
        assert_ok(system_debug_ping_release(caller, kept.message));
    }
}

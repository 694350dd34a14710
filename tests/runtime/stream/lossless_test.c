#include "tests/runtime/frames.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

RUNTIME_SUITE(lossless);

TransportTest(lossless, a_full_queue_refuses_the_sample_until_one_is_taken)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = -1));
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true, .depth = 5));
    Viewer *other = open_viewer(NULL);
    send_frames(camera, 1, 5, SMALL);
    for (int i = 0; i < 2000; i++)
        assert_status(try_send(camera, 99, SMALL), RIDL_FULL, "not sent");
    assert_frames(viewer, 0, 1, 1);
    assert_ok(try_send(camera, 6, SMALL));
    assert_status(try_send(camera, 99, SMALL), RIDL_FULL, NULL);
    assert_frames(viewer, 0, 2, 6);
    assert_equal(account_for_frames(other, 6), 6);
}

TransportTest(lossless, publish_waits_out_its_timeout)
{
    Camera *camera = open_camera(PUBLISHING(.depth = 2, .timeout = RIDL_MS(30)));
    open_viewer(SUBSCRIBING(.lossless = true));
    send_frames(camera, 1, 2, SMALL);
    int64_t earliest = deadline_after(RIDL_MS(30));
    assert_status(try_send(camera, 3, SMALL), RIDL_FULL, "lossless");
    assert_true(clock_now() >= earliest);
}

TransportTest(lossless, a_full_queue_of_mixed_sizes_loses_nothing)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = -1));
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true));
    uint32_t sent = 0;
    for (size_t size = SMALL; size < 2 * MIB; size *= 5) {
        ridl_status status;
        while ((status = try_send(camera, sent + 1, size)) == RIDL_OK)
            sent++;
        assert_status(status, RIDL_FULL, NULL);
    }
    assert_frames(viewer, 0, 1, sent);
}

static void *kill_a_little_later(void *pid)
{
    usleep(20000);
    kill(*(pid_t *)pid, SIGKILL);
    return NULL;
}

TransportTest(lossless, the_death_of_the_reader_frees_a_waiting_writer)
{
    struct child viewer = start_viewer((ridl_subscriber_options){.lossless = true, .depth = 1});
    Camera *camera = open_camera(PUBLISHING(.timeout = RIDL_FOREVER, .wait = RIDL_WAIT_SLEEP));
    pthread_t killer;
    assert_equal(pthread_create(&killer, NULL, kill_a_little_later, &viewer.pid), 0);
    send_frames(camera, 1, 100, SMALL);
    pthread_join(killer, NULL);
    assert_equal(child_wait(viewer), 128 + SIGKILL);
}

TransportTest(lossless, a_paused_reader_is_not_taken_for_dead)
{
    struct child viewer = start_viewer((ridl_subscriber_options){.lossless = true, .depth = 3});
    child_pause(viewer);
    Camera *camera = open_camera(PUBLISHING(.timeout = RIDL_MS(50)));
    send_frames(camera, 1, 3, SMALL);
    assert_status(try_send(camera, 4, SMALL), RIDL_FULL, NULL);
    assert_equal(ridl_peer_count(camera), 1);
    child_resume(viewer);
    child_tell(viewer, 3);
    assert_equal(child_hear(viewer), 3);
}

TransportTest(lossless, a_reader_that_closes_frees_the_writer)
{
    Camera *camera = open_camera(PUBLISHING(.timeout = PATIENCE));
    Viewer *viewer = open_viewer(SUBSCRIBING(.lossless = true, .depth = 1));
    send_frames(camera, 1, 1, SMALL);
    ridl_close(viewer);
    send_frames(camera, 2, 100, SMALL);
}

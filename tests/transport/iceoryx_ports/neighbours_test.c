/* Who else is on the user's RouDi: stock programs and tools, other domains, forked children. */
#include "tests/support/shell.h"
#include "tests/transport/iceoryx_ports/ports.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

RUNTIME_SUITE(neighbours);

static FILE *start_stock_subscriber(const char *channel)
{
    char command[1024];
    snprintf(command, sizeof command,
             "exec '" TEST_BINARY_DIR "/tests/bin/test-stock-subscriber' '%s' '%s' >/tmp/said",
             test_domain_folder(), channel);
    FILE *orders = popen(command, "we");
    assert_true(orders);
    setvbuf(orders, NULL, _IONBF, 0);
    return orders;
}

static void await_words(const char *words)
{
    assert_eventually(strstr(assert_shell(0, "cat /tmp/said || true"), words));
}

static uint8_t *publish_ending_in(Camera *camera, uint32_t number, uint8_t last)
{
    Frame *frame;
    assert_ok(prm_camera_depth_loan(camera, VGA, &frame));
    assert_true(frame);
    assert_ok(ridl_set_string(frame, &frame->encoding, "32FC1"));
    frame->height = number;
    uint8_t *pixels = ridl_alloc(frame, &frame->data, VGA);
    pixels[VGA - 1] = last;
    assert_ok(prm_camera_depth_publish(camera, frame));
    return pixels;
}

PortsTest(neighbours, a_stock_subscriber_reads_frames_in_place_across_a_restart, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    FILE *stock = start_stock_subscriber(ridl_channel(camera));
    await_words("subscribed");
    uint8_t *pixels = publish_ending_in(camera, 480, 7);
    fputc('t', stock);
    await_words("1: 32FC1, 480 high, 1228800 bytes, ending in 7");
    pixels[VGA - 1] = 8;
    fputc('a', stock);
    await_words("1: 32FC1, 480 high, 1228800 bytes, ending in 8");

    ridl_close(camera);
    publish_ending_in(open_camera(NULL), 720, 9);
    fputc('t', stock);
    await_words("1: 32FC1, 720 high, 1228800 bytes, ending in 9");
    assert_equal(pclose(stock), 0);
}

static void run_introspection(void *unused)
{
    (void)unused;
    execl("/bin/sh", "sh", "-c",
          "TERM=vt100 LINES=100 COLUMNS=200 exec iox-introspection-client --port --time 500 "
          ">/tmp/said 2>&1 </dev/null",
          (char *)NULL);
}

PortsTest(neighbours, iceoryxs_introspection_shows_the_channel, STOCK_POOLS)
{
    enum {
        COLUMN_WIDTH = 16 /* it wraps longer names */
    };
    const char *channel = ridl_channel(open_camera(NULL));
    child_start(run_introspection, NULL);
    for (size_t at = 0; at < strlen(channel); at += COLUMN_WIDTH)
        await_words(strndupa(channel + at, COLUMN_WIDTH));
    await_words(strndupa(test_domain_folder(), COLUMN_WIDTH));
}

PortsTest(neighbours, a_namesake_in_another_domain_does_not_reach_the_queue, STOCK_POOLS)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(SUBSCRIBING(.depth = 2));
    setenv("RIDL_DOMAIN", "other", 1);
    Camera *namesake = open_camera(NULL);
    Viewer *others = open_viewer(SUBSCRIBING(.depth = 2));
    assert_same_text(ridl_channel(namesake), ridl_channel(camera));
    send_frames(camera, 1, 2, SMALL);
    send_frames(namesake, 11, 12, SMALL);
    assert_frames(viewer, 0, 1, 2);
    assert_frames(others, 0, 11, 12);
    assert_status(try_take(viewer, 0), RIDL_TIMEOUT, NULL);
}

static bool has_iceoryx(void)
{
    return *assert_shell(0, "grep libiceoryx /proc/%d/maps || true", getpid());
}

PortsTest(neighbours, iceoryx_is_loaded_only_once_the_transport_is_named, STOCK_POOLS)
{
    send_frames(open_camera(PUBLISHING(.transport = "shm")), 1, 1, SMALL);
    assert_true(!has_iceoryx());
    assert_ok(try_provide(NULL));
    assert_true(has_iceoryx());
}

PortsTest(neighbours, it_joins_no_other_transport_and_both_are_named, STOCK_POOLS)
{
    open_camera(NULL);
    assert_ok(try_provide(PUBLISHING(.transport = "shm")));
    ridl_node *node = open_node("viewer");
    const char *others[] = {"auto", "iceoryx", "shm", "socket"};
    Viewer *viewer;
    for (size_t i = 0; i < COUNT(others); i++) {
        assert_status(
            prm_camera_depth_connect(node, "camera", SUBSCRIBING(.transport = others[i]), &viewer),
            RIDL_MISMATCH, "the other uses 'iceoryx-ports'");
        assert_contains(ridl_last_error(), others[i]);
    }
    assert_status(prm_camera_depth_connect(node, "other", NULL, &viewer), RIDL_MISMATCH,
                  "'iceoryx-ports', but the other uses 'shm'");
}

PortsTest(neighbours, a_program_that_registered_by_itself_shares_its_registration, STOCK_POOLS)
{
    void *binding = dlopen(BINDING, RTLD_NOW);
    void (*set_loglevel)(int level), (*runtime_init)(const char *name);
    *(void **)&set_loglevel = dlsym(binding, "iox_set_loglevel");
    *(void **)&runtime_init = dlsym(binding, "iox_runtime_init");
    set_loglevel(0);
    runtime_init("their-name");
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    send_frames(camera, 1, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
    assert_same_text(assert_shell(0, "cd /tmp && ls *.lock | grep -v roudi"), "their-name.lock\n");
}

static void stream_fork_and_exit(void *generations)
{
    int left = *(int *)generations - 1;
    char name[] = {(char)('a' + left), 0};
    ridl_node *node = open_node(name);
    Camera *camera = provide_frames(node, NULL);
    if (left)
        assert_equal(child_wait(child_start(stream_fork_and_exit, &left)), 0);
    Viewer *viewer = connect_frames(node, name, NULL);
    send_frames(camera, 1, 2, SMALL);
    assert_frames(viewer, 0, 1, 2);
    exit(0);
}

PortsTest(neighbours, forked_children_register_and_exit_apart_from_their_parents, STOCK_POOLS)
{
    assert_equal(child_wait(child_start(stream_fork_and_exit, &(int){3})), 0);
    assert_same_text(assert_shell(0, "ls /tmp/ridl-*.lock 2>/dev/null || true"), "");
}

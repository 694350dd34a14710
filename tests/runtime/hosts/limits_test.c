/* Whichever step meets a low limit, its error names that limit. */
#include "tests/runtime/frames.h"
#include "tests/support/container.h"
#include "tests/support/processes.h"

#include <sys/socket.h>
#include <unistd.h>

#define DESCRIPTORS "RLIMIT_NOFILE (ulimit -n)"
#define ADDRESS_SPACE "RLIMIT_AS (ulimit -v)"

enum {
    REFUSED = 3, /* a child's exit status */
    MOST_DESCRIPTORS = 100
};

RUNTIME_SUITE(limits);

static void go_on_or_exit(ridl_status status, const char *limit)
{
    if (status == RIDL_OK)
        return;
    assert_contains(ridl_last_error(), limit);
    _exit(REFUSED);
}

static void stream_within(const char *limit)
{
    ridl_node *node;
    Camera *camera;
    Viewer *viewer;
    go_on_or_exit(ridl_node_open("camera", NULL, &node), limit);
    go_on_or_exit(prm_camera_depth_provide(node, NULL, &camera), limit);
    go_on_or_exit(prm_camera_depth_connect(node, "camera", NULL, &viewer), limit);
    go_on_or_exit(try_send(camera, 1, VGA), limit);
    go_on_or_exit(try_take(viewer, PATIENCE), limit);
}

/* The hard limit too, which a broker and a keeper that start here inherit. */
static void stream_with_few_descriptors(void *limit)
{
    closefrom(STDERR_FILENO + 1);
    assert_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){*(rlim_t *)limit, *(rlim_t *)limit}), 0);
    stream_within(DESCRIPTORS);
}

static void raise_descriptors_until_it_works(bool starts_broker)
{
    int status = REFUSED;
    for (rlim_t limit = 3; limit < MOST_DESCRIPTORS && status == REFUSED; limit++) {
        status = child_wait(child_start(stream_with_few_descriptors, &limit));
        if (starts_broker)
            await_no_process();
    }
    assert_equal(status, 0);
}

TransportTest(limits, every_low_descriptor_limit_is_named)
{
    provide_frames(open_node("first"), NULL);
    raise_descriptors_until_it_works(false);
}

TransportTest(limits, every_low_descriptor_limit_that_the_broker_inherits_is_named)
{
    raise_descriptors_until_it_works(true);
}

/* The kernel holds all of a user's unread descriptors against the limit of whoever sends one. */
static void start_a_broker_with_many_descriptors_in_flight(void)
{
    int ends[2];
    assert_equal(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
    union {
        char bytes[CMSG_SPACE((MOST_DESCRIPTORS + 2) * sizeof(int))]; /* zeros: standard input */
        struct cmsghdr header;
    } rights = {0};
    rights.header = (struct cmsghdr){sizeof rights, SOL_SOCKET, SCM_RIGHTS};
    const struct msghdr message = {.msg_control = &rights, .msg_controllen = sizeof rights};
    assert_equal(sendmsg(ends[0], &message, 0), 0);
    assert_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_DESCRIPTORS, MOST_DESCRIPTORS}), 0);
    assert_status(ridl_node_open("camera", NULL, &(ridl_node *){NULL}), RIDL_SYSTEM, DESCRIPTORS);
}

Test(limits, a_broker_that_may_send_no_more_descriptors_names_the_limit)
{
    container_run(start_a_broker_with_many_descriptors_in_flight,
                  0); /* the host's root is exempt */
}

static void provide_without_descriptors(void *unused)
{
    (void)unused;
    Camera *camera = open_camera(NULL);
    rlim_t limit = set_soft_limit(RLIMIT_NOFILE, 0);
    parent_tell(0);
    parent_hear();
    set_soft_limit(RLIMIT_NOFILE, limit);
    assert_ok(ridl_wait_for_peers(camera, 1, PATIENCE));
    send_frames(camera, 1, 1, SMALL);
}

Test(limits, a_reader_is_told_of_its_providers_limit_and_links_once_there_is_room)
{
    ridl_node *node = open_node("viewer");
    struct child camera = child_start(provide_without_descriptors, NULL);
    child_hear(camera);
    child_pause(camera); /* or connect itself might give the reason */
    Viewer *viewer = connect_frames(node, "camera", NULL);
    child_resume(camera);
    assert_status(try_take(viewer, PATIENCE), RIDL_SYSTEM, DESCRIPTORS);
    child_tell(camera, 0);
    assert_eventually(try_take(viewer, PATIENCE) == RIDL_OK);
}

/* So that malloc fails under ASan as it does without. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}

static void leave_address_space(size_t room)
{
    set_soft_limit(RLIMIT_AS, (size_t)process_status(getpid(), "VmSize:") * KIB + room);
}

TransportTest(limits, a_writer_that_is_short_of_address_space_is_told_and_goes_on)
{
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    leave_address_space(24 * MIB);
    if (is_on_ports()) { /* all its pools were mapped when it registered */
        send_frames(camera, 1, 1, 32 * MIB);
        assert_frames(viewer, 0, 1, 1);
    } else {
        assert_status(try_send(camera, 1, 32 * MIB), RIDL_SYSTEM, ADDRESS_SPACE);
    }
    send_frames(camera, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
}

TransportTest(limits, a_reader_that_is_short_of_address_space_is_told)
{
    struct child camera = start_camera("camera");
    if (is_on_ports()) { /* it maps all the pools as it registers */
        ridl_node *node = open_node("viewer");
        leave_address_space(512 * MIB);
        assert_true(prm_camera_depth_connect(node, NULL, NULL, &(Viewer *){NULL}) != RIDL_OK);
        assert_contains(ridl_last_error(), "ulimit -v");
        return;
    }
    Viewer *viewer = open_viewer(NULL);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    leave_address_space(24 * MIB);
    order_frames(camera, 1, 1, 32 * MIB);
    assert_status(try_take(viewer, PATIENCE), RIDL_SYSTEM, ADDRESS_SPACE);
}

/* A sanitizer's shadow memory fits under no such limit. */
#ifndef SANITIZED
static void stream_with_less_address_space_than_the_pools(void *unused)
{
    (void)unused;
    assert_equal(setrlimit(RLIMIT_AS, &(struct rlimit){2048 * MIB, 2048 * MIB}), 0);
    stream_within(ADDRESS_SPACE);
}

Test(limits, pools_that_exceed_the_address_space_limit_name_it_and_auto_goes_on)
{
    use_transport("iceoryx");
    assert_equal(child_wait(child_start(stream_with_less_address_space_than_the_pools, NULL)),
                 REFUSED);
    await_no_process();
    use_transport("auto");
    assert_equal(child_wait(child_start(stream_with_less_address_space_than_the_pools, NULL)), 0);
}
#endif

/* Who else is on the host: the user's own RouDi, another domain, another user. */
#include "tests/runtime/frames.h"
#include "tests/support/container.h"
#include "tests/support/processes.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEIGHBOUR "'" TEST_BINARY_DIR "/tests/bin/test-neighbour'"

enum {
    STRANGER = 54321
};

RUNTIME_SUITE(neighbours);

/* Gives the input of the user's publisher. Their RouDi ends with the container. */
static FILE *start_theirs(void)
{
    /* RouDi itself takes more than 64 MiB. */
    assert_equal(mount(NULL, "/dev/shm", NULL, MS_REMOUNT, "size=256m"), 0);
    use_pools((const size_t[]){64, 1024, 0});
    FILE *roudi = popen("exec iox-roudi --monitoring-mode off -c \"$RIDL_POOLS\" 2>&1", "re");
    unsetenv("RIDL_POOLS");
    for (char line[256] = ""; !strstr(line, "RouDi is ready");)
        assert_true(fgets(line, sizeof line, roudi));
    return popen("exec " NEIGHBOUR, "we");
}

/* A new program joins their RouDi, and reads what the old one writes. */
static void check_theirs(void)
{
    assert_shell(0, NEIGHBOUR " take");
}

static void live_side_by_side(bool theirs_is_first)
{
    FILE *theirs = theirs_is_first ? start_theirs() : NULL;
    if (theirs)
        check_theirs();
    ridl_node *node = open_node("camera");
    Camera *camera = provide_frames(node, NULL);
    Viewer *viewer = connect_frames(node, NULL, NULL);
    if (!theirs)
        theirs = start_theirs();
    check_theirs();
    send_frames(camera, 1, 3, VGA);
    assert_frames(viewer, 0, 1, 3);

    close_node(node);
    test_domain_await_no_broker();
    check_theirs();
    assert_equal(pclose(theirs), 0);
}

static void start_theirs_first(void)
{
    live_side_by_side(true);
}

static void start_ours_first(void)
{
    live_side_by_side(false);
}

Test(neighbours, the_users_roudi_is_unharmed_if_it_starts_before_ours)
{
    use_transport("iceoryx");
    container_run(start_theirs_first, 0);
}

Test(neighbours, the_users_roudi_is_unharmed_if_it_starts_after_ours)
{
    use_transport("iceoryx");
    container_run(start_ours_first, 0);
}

Test(neighbours, stopping_one_domain_leaves_the_other_alone)
{
    use_transport("iceoryx");
    Camera *camera = open_camera(NULL);
    Viewer *viewer = open_viewer(NULL);
    pid_t keeper = process_child(test_domain_broker()), roudi = process_child(keeper);

    setenv("RIDL_DOMAIN", "other", 1);
    struct child other = start_camera("camera");
    order_frames(other, 11, 13, VGA);
    end_camera(other);
    assert_shell(0, "cd \"$RIDL_DIR\"; while [ -d domain-other ]; do sleep 0.01; done");

    send_frames(camera, 1, 3, VGA);
    assert_frames(viewer, 0, 1, 3);
    assert_true(roudi > 0);
    assert_equal(process_child(process_child(test_domain_broker())), roudi);
}

static void look_in_as_a_colleague(void *unused)
{
    (void)unused;
    assert_equal(setuid(STRANGER), 0);
    parent_hear();
    assert_status(ridl_node_open("colleague", NULL, &(ridl_node *){NULL}), RIDL_UNAVAILABLE,
                  "belongs to user 0, and this is user 54321");
    assert_equal(test_domain_dial(), -1);

    /* The memory has no name, but in the folders of the processes that use it. */
    for (uint64_t pid; (pid = parent_hear()) != 0;) {
        static const char *const ways[] = {"fd", "map_files", "root/dev/shm"};
        for (size_t i = 0; i < COUNT(ways); i++) {
            char path[64];
            snprintf(path, sizeof path, "/proc/%d/%s", (pid_t)pid, ways[i]);
            assert_equal(open(path, O_RDONLY | O_CLOEXEC), -1);
            assert_equal(errno, EACCES);
        }
    }
}

Test(neighbours, another_user_in_the_same_group_can_neither_connect_nor_read)
{
    if (geteuid() != 0)
        cr_skip_test("only root can be another user");
    use_transport("iceoryx");
    umask(S_IRWXO);
    assert_equal(chmod(test_domain_folder(), S_IRWXU | S_IRWXG), 0);
    struct child colleague = child_start(look_in_as_a_colleague, NULL);
    send_frames(open_camera(NULL), 1, 1, VGA);
    child_tell(colleague, 0);
    child_tell(colleague, (uint64_t)getpid());
    for (pid_t pid = test_domain_broker(); pid; pid = process_child(pid))
        child_tell(colleague, (uint64_t)pid);
    child_tell(colleague, 0);
    assert_equal(child_wait(colleague), 0);
}

/* The library as a guest in its process. */
#include "tests/runtime/frames.h"
#include "tests/support/mappings.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

RUNTIME_SUITE(process);

struct inherited {
    ridl_node *node;
    Camera *camera;
    Viewer *viewer;
};

static void use_inherited(void *argument)
{
    const struct inherited *parents = argument;
    assert_status(try_send(parents->camera, 9, SMALL), RIDL_INVALID, "forked child");
    assert_status(try_take(parents->viewer, 0), RIDL_INVALID, "forked child");
    assert_status(prm_camera_depth_connect(parents->node, NULL, NULL, &(Viewer *){NULL}),
                  RIDL_INVALID, "forked child");
    ridl_close(parents->camera);
    ridl_node_close(parents->node);
    assert_equal(ridl_peer_count(open_viewer(NULL)), 1);
}

TransportTest(process, a_forked_child_is_refused_what_it_inherited_and_harms_none_of_it)
{
    ridl_node *node = open_node("camera");
    struct inherited own = {node, provide_frames(node, NULL), connect_frames(node, NULL, NULL)};
    send_frames(own.camera, 1, 1, SMALL);
    assert_equal(child_wait(child_start(use_inherited, &own)), 0);
    send_frames(own.camera, 2, 2, SMALL);
    assert_frames(own.viewer, 0, 1, 2);
}

static void provide_fork_and_exit(void *unused)
{
    (void)unused;
    send_frames(open_camera(NULL), 1, 1, SMALL);
    if (fork() == 0)
        parent_tell(parent_hear());
}

TransportTest(process, a_forked_child_does_not_hide_its_parents_death)
{
    Viewer *viewer = open_viewer(NULL);
    struct child camera = child_start(provide_fork_and_exit, NULL);
    assert_frames(viewer, 0, 1, 1);
    ridl_status status = try_take(viewer, PATIENCE);
    child_tell(camera, 7);
    assert_equal(child_hear(camera), 7);
    assert_status(status, RIDL_PEER_LOST, NULL);
}

static size_t thread_count(void)
{
    struct stat tasks;
    assert_equal(stat("/proc/self/task", &tasks), 0);
    return tasks.st_nlink;
}

Test(process, any_number_of_nodes_share_one_thread_that_ends_with_the_last)
{
    size_t before = thread_count();
    ridl_node *first = open_node("first"), *second = open_node("second");
    close_node(first);
    assert_equal(thread_count(), before + 1);
    close_node(second);
    assert_eventually(thread_count() == before);
}

/* iceoryx keeps its descriptors and mappings until the process exits. */
static void register_for_life(void)
{
    if (is_on_ports()) {
        ridl_node *node = open_node("first");
        connect_frames(node, "nobody", NULL);
        close_node(node);
    }
}

TransportTest(process, closing_leaves_no_descriptor_mapping_process_or_file)
{
    setenv("RIDL_DOMAIN", "lab", 1);
    register_for_life();
    size_t descriptors = open_fd_count(), mapped = mapped_size("r--s") + mapped_size("rw-s");
    ridl_node *node = open_node("camera");
    Viewer *viewer = connect_frames(node, NULL, NULL);
    for (uint32_t round = 1; round <= 3; round++) {
        Camera *camera = provide_frames(node, NULL);
        connect_frames(node, NULL, NULL);
        send_frames(camera, 1, 3, round * 100 * KIB);
        assert_ok(prm_camera_depth_loan(camera, 0, &(Frame *){NULL}));
        if (round == 1)
            hold_frame(viewer);
        if (round < 3)
            ridl_close(camera);
    }
    close_node(node);
    assert_equal(open_fd_count(), descriptors);
    assert_equal(mapped_size("r--s") + mapped_size("rw-s"), mapped);
    await_no_process();
    assert_equal(rmdir(test_domain_folder()), 0);
}

TransportTest(process, a_provider_keeps_nothing_of_readers_that_have_gone)
{
    Camera *camera = open_camera(NULL);
    send_frames(camera, 1, 1, SMALL);
    size_t descriptors = open_fd_count(), mapped = mapped_size("rw-s");
    for (int round = 0; round < 10; round++) {
        struct child viewer = start_viewer((ridl_subscriber_options){0});
        send_frames(camera, 1, 1, SMALL);
        child_kill(viewer);
    }
    assert_eventually(ridl_peer_count(camera) == 0);
    send_frames(camera, 1, 1, SMALL);
    assert_eventually(open_fd_count() == descriptors && mapped_size("rw-s") == mapped);
}

static void exhaust_descriptors_at_every_step(void *unused)
{
    (void)unused;
    register_for_life();
    size_t before = open_fd_count();
    ridl_status status = RIDL_SYSTEM;
    for (rlim_t spare = 0; status != RIDL_OK; spare++) {
        assert_true(spare < 64);
        int lowest = open("/dev/null", O_RDONLY);
        close(lowest);
        rlim_t usual = set_soft_limit(RLIMIT_NOFILE, (rlim_t)lowest + spare);
        ridl_node *node;
        Camera *camera;
        Viewer *viewer;
        if ((status = ridl_node_open("second", NULL, &node)) == RIDL_OK &&
            (status = prm_camera_depth_connect(node, "camera", NULL, &viewer)) == RIDL_OK &&
            (status = prm_camera_depth_provide(node, NULL, &camera)) == RIDL_OK)
            status = try_send(camera, 1, SMALL);
        if (status != RIDL_OK)
            assert_contains(ridl_last_error(), "ulimit -n");
        ridl_node_close(node);
        set_soft_limit(RLIMIT_NOFILE, usual);
        assert_equal(open_fd_count(), before);
    }
}

TransportTest(process, running_out_of_descriptors_at_any_step_names_the_limit_and_leaks_none)
{
    send_frames(open_camera(NULL), 1, 1, SMALL);
    assert_equal(child_wait(child_start(exhaust_descriptors_at_every_step, NULL)), 0);
}

static void *come_and_go(void *name)
{
    for (uint32_t round = 1; round <= 20; round++) {
        ridl_node *node;
        assert_ok(ridl_node_open(name, NULL, &node));
        Viewer *viewer = connect_frames(node, name, NULL);
        send_frames(provide_frames(node, PUBLISHING(.depth = 2)), round, round, SMALL);
        assert_frames(viewer, 0, round, round);
        ridl_node_close(node);
    }
    return NULL;
}

Test(process, threads_open_and_close_nodes_at_once)
{
    char names[][2] = {"a", "b", "c", "d"};
    pthread_t threads[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++)
        assert_equal(pthread_create(&threads[i], NULL, come_and_go, names[i]), 0);
    for (size_t i = 0; i < COUNT(names); i++)
        pthread_join(threads[i], NULL);
}

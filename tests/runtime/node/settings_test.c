#include "tests/runtime/frames.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

RUNTIME_SUITE(settings);

static ridl_status try_open(const char *name, const ridl_node_options *options)
{
    ridl_node *node;
    ridl_status status = ridl_node_open(name, options, &node);
    assert_equal(node == NULL, status != RIDL_OK);
    if (node)
        ridl_node_close(node);
    return status;
}

TransportTest(settings, domains_do_not_meet)
{
    const char *const domains[] = {"", "one", "two"};
    Viewer *viewers[COUNT(domains)];
    for (uint32_t i = 0; i < COUNT(domains); i++) {
        setenv("RIDL_DOMAIN", domains[i], 1);
        viewers[i] = open_viewer(NULL);
        send_frames(open_camera(NULL), i, i, SMALL);
    }
    for (uint32_t i = 0; i < COUNT(domains); i++)
        assert_frames(viewers[i], 0, i, i);
}

Test(settings, options_override_the_domain_and_the_folder)
{
    setenv("RIDL_DOMAIN", "lab", 1);
    open_camera(NULL);
    setenv("RIDL_DOMAIN", "not valid", 1);
    setenv("RIDL_DIR", "/dev/null/none", 1);
    ridl_node *node;
    assert_ok(ridl_node_open(
        "viewer", &(ridl_node_options){.domain = "lab", .directory = test_domain_folder()}, &node));
    size_t peers = ridl_peer_count(connect_frames(node, NULL, NULL));
    ridl_node_close(node);
    assert_equal(peers, 1);
}

static mode_t mode_of(const char *path)
{
    struct stat file;
    assert_equal(stat(path, &file), 0);
    return file.st_mode & 0777;
}

Test(settings, a_new_folder_is_private_and_may_be_relative_and_too_long_for_a_socket)
{
    char name[200] = "a b";
    memset(name + 3, 'x', sizeof name - 4);
    assert_equal(chdir(test_domain_folder()), 0);
    setenv("RIDL_DIR", name, 1);
    umask(0);
    open_camera(NULL);
    assert_equal(ridl_peer_count(open_viewer(NULL)), 1);
    assert_equal(mode_of(name), 0700);
}

Test(settings, a_domains_folder_is_made_private_and_one_that_the_user_named_is_left_alone)
{
    umask(0);
    assert_true(chdir(test_domain_folder()) == 0 && chmod(".", 0770) == 0 &&
                mkdir("domain-lab", 0777) == 0);
    setenv("RIDL_DOMAIN", "lab", 1);
    open_node("camera");
    assert_equal(mode_of("domain-lab"), 0700);
    assert_equal(mode_of("."), 0770);
}

Test(settings, remap_lets_one_driver_run_twice)
{
    open_camera(NULL);
    setenv("RIDL_REMAP", "other=unused, camera=rear", 1);
    ridl_node *node = open_node("camera");
    cr_assert_str_eq(ridl_node_name(node), "rear");
    Viewer *viewer = connect_frames(open_node("viewer"), "camera", NULL);
    send_frames(provide_frames(node, NULL), 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
}

Test(settings, a_bad_node_name_is_refused_with_the_cause)
{
    char longest[129] = "";
    memset(longest, 'n', sizeof longest - 1);
    assert_status(try_open(longest, NULL), RIDL_INVALID, "longer than 127");
    assert_ok(try_open(longest + 1, NULL));
    assert_status(try_open(NULL, NULL), RIDL_INVALID, "empty");
    assert_status(try_open("", NULL), RIDL_INVALID, "empty");
    assert_status(try_open("red\033[31m", NULL), RIDL_INVALID, "0x1b after 'red'");
    assert_status(prm_camera_depth_connect(open_node("x"), "a b", NULL, &(Viewer *){NULL}),
                  RIDL_INVALID, "0x20");
}

Test(settings, a_bad_variable_fails_the_node_with_the_cause)
{
    const char *const cases[][3] = {
        {"RIDL_AUTOSTART", "no", "RIDL_AUTOSTART must be 0 or 1, not 'no'"},
        {"RIDL_REMAP", "camera", "RIDL_REMAP"},
        {"RIDL_REMAP", "a=", "RIDL_REMAP"},
        {"RIDL_REMAP", "a=b=c", "RIDL_REMAP"},
        {"RIDL_DOMAIN", "../up", "domain name"},
        {"RIDL_DOMAIN", "a b", "domain name"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        assert_status(try_open("camera", NULL), RIDL_INVALID, cases[i][2]);
        unsetenv(cases[i][0]);
    }
}

Test(settings, a_bad_variable_fails_an_endpoint_unless_an_option_overrides_it)
{
    ridl_node *node = open_node("camera");
    Camera *camera;
    setenv("RIDL_TRANSPORT", "pigeon", 1);
    setenv("RIDL_WAIT", "nap", 1);
    assert_status(prm_camera_depth_provide(node, PUBLISHING(.wait = RIDL_WAIT_AUTO), &camera),
                  RIDL_INVALID, "RIDL_TRANSPORT: there is no transport 'pigeon'");
    assert_status(prm_camera_depth_provide(node, PUBLISHING(.transport = "shm"), &camera),
                  RIDL_INVALID, "RIDL_WAIT must be auto, sleep or spin, not 'nap'");
    provide_frames(node, PUBLISHING(.transport = "shm", .wait = RIDL_WAIT_AUTO));
}

Test(settings, a_folder_that_cannot_be_made_is_named)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/missing/folder", test_domain_folder());
    assert_status(try_open("camera", &(ridl_node_options){.directory = path}), RIDL_SYSTEM, path);
}

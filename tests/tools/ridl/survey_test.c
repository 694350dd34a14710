/* list, top and doctor, against real nodes. */
#include "tests/runtime/frames.h"
#include "tests/tools/tool.h"

#include <unistd.h>

TOOL_SUITE(list);
TOOL_SUITE(top);
TOOL_SUITE(doctor);

#define DEPTH "robonix/prm/camera/depth"

static Camera *camera;
static Viewer *viewer;

/* A reader that has lost 4 of 10 frames, holds one and lags by 5; an observer; and one that waits.
 */
static void open_scene(void)
{
    camera = open_camera(NULL);
    viewer = open_viewer(SUBSCRIBING(.depth = 6));
    Viewer *observer = connect_frames(open_node("spy"), NULL, SUBSCRIBING(.observer = true));
    connect_frames(open_node("lost"), "camara", NULL);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    assert_ok(ridl_wait_for_peers(observer, 1, PATIENCE));
    send_frames(camera, 1, 10, SMALL);
    hold_frame(viewer);
}

static void open_newer_consumer(void)
{
    static ridl_contract newer;
    newer = prm_camera_depth_contract;
    newer.major_version++;
    ridl_subscriber *subscriber;
    assert_ok(ridl_connect_subscriber(open_node("newer"), &newer, NULL, NULL, &subscriber));
}

Test(list, shows_nodes_channels_links_and_who_has_none)
{
    open_newer_consumer();
    open_scene();
    const char *text = assert_shell(0, "ridl list");
    assert_contains(text, "nodes in domain 'default'\n  camera, pid ");
    assert_contains(text, "\n" DEPTH "\n  provider camera, output stream 1.0, channel ridl-depth-");
    assert_contains(text, ridl_channel(camera));
    assert_contains(text, "    reader viewer, on shm: both ends asked for it\n"
                          "    observer spy, on shm: the provider asked for it\n"
                          "  waiting lost: no node 'camara' provides " DEPTH ", but 'camera' does\n"
                          "  refused newer: " DEPTH " is version 1.0");
    assert_true(!strstr(text, "ridl.list"));
}

Test(list, says_so_when_there_is_nothing_or_no_such_channel)
{
    assert_contains(assert_shell(0, "ridl list"), "has no nodes");
    assert_same_text(assert_shell(0, "ridl list --json"),
                     "{\"domain\":\"default\",\"nodes\":[],\"channels\":[],\"unlinked\":[]}\n");
    open_scene();
    assert_true(!strstr(assert_shell(0, "ridl list camera:depth"), "lost"));
    assert_contains(assert_shell(1, "ridl list camera/dpeth"), "did you mean 'camera/depth'?");
    assert_contains(assert_shell(2, "ridl list --json --dot"), "not both");
}

Test(list, prints_json)
{
    open_scene();
    assert_same_text(
        assert_shell(0, "ridl list --json | jq -c '[.nodes[].name], (.channels[] | [.node, "
                        ".sequence, (.consumers[] | .node, .lost, .held, .lag), "
                        ".observers[].node]), (.unlinked[] | [.node, .provider, .state])'"),
        "[\"camera\",\"lost\",\"spy\",\"viewer\"]\n"
        "[\"camera\",10,\"viewer\",4,1,5,\"spy\"]\n[\"lost\",\"camara\",\"waiting\"]\n");
}

Test(list, draws_arrows_the_way_that_samples_go)
{
    open_scene();
    const char *text = assert_shell(0, "ridl list --dot");
    assert_contains(text, "  n0 [label=\"camera\"];\n");
    assert_contains(text, "  n4 [label=\"viewer\"];\n");
    assert_contains(text, "  c0 [label=\"" DEPTH "\", shape=box];\n  n0 -> c0 ");
    assert_contains(text, "  c1 -> n1 [label=\"waiting\", style=dashed, color=red];\n");
    assert_contains(text, "  c0 -> n3 [label=\"shm\", style=dotted];\n");
    assert_contains(text, "  c0 -> n4 [label=\"shm\"];\n}\n");
}

Test(list, marks_a_paused_provider_and_keeps_its_link)
{
    struct child provider = start_camera("camera");
    assert_ok(ridl_wait_for_peers(open_viewer(NULL), 1, PATIENCE));
    child_pause(provider);
    const char *text = assert_shell(0, "ridl list");
    assert_contains(text, "provider camera (paused)");
    assert_contains(text, "reader viewer, on shm");
    assert_contains(assert_shell(0, "ridl doctor"), "kill -CONT");
    child_kill(provider);
}

Test(top, prints_tables_when_not_on_a_terminal)
{
    open_scene();
    const char *text = assert_shell(0, "ridl top -n 2 -i 100ms | tr -s ' '");
    assert_contains(text, "; 1 unlinked (see ridl doctor)\nCHANNEL RATE BANDWIDTH MEMORY\n");
    assert_contains(text, "camera:" DEPTH " 0 Hz 0 B/s ");
    assert_contains(text, " viewer shm - 5 4 1\n\ndomain 'default': 1 channel in ");
    assert_true(!strstr(text, "spy") && !strchr(text, '\033'));
    assert_contains(assert_shell(2, "ridl top -i 0"), "--interval");
}

Test(top, tells_the_rate_bandwidth_and_latency_of_what_is_sent)
{
    open_scene();
    struct tool *top = tool_start("ridl top --json -i 200ms");
    tool_await(top, "\"sequence\":10,");
    send_frames(camera, 11, 11, SMALL);
    assert_frames(viewer, 0, 6, 11);
    const char *view = strstr(tool_await(top, "\"sequence\":11,"), "\"sequence\":11,");
    size_t place = (size_t)(view - top->text);
    tool_await(top, "\"sequence\":11,");
    tool_await(top, "\"sequence\":11,");
    tool_await(top, "\n");
    view = tool_interrupt(top, 0) + place;
    double rate = strtod(strstr(view, "\"rate_hz\":") + strlen("\"rate_hz\":"), NULL);
    double bytes = strtod(strstr(view, "\"bytes_per_s\":") + strlen("\"bytes_per_s\":"), NULL);
    assert_true(rate > 0 && rate <= 5 && bytes > rate * SMALL && bytes < rate * (SMALL + 300));
    assert_true(strtol(strrchr(view, ':') + 1, NULL, 10) > 0); /* the latency */
}

Test(top, redraws_a_terminal_scrolls_and_gives_it_back)
{
    open_scene();
    struct tool *top = tool_start("script -qec 'stty cols 60 rows 5; TERM=xterm timeout "
                                  "--foreground 20 ridl top; stty -a' /dev/null");
    tool_await(top, "\033[?1049h");
    tool_await(top, "camera:rob..rm/camera/depth");
    tool_await(top, "viewer");
    open_viewer(NULL);
    tool_await(top, "0 lines above, 2 below");
    assert_equal(write(top->input, "\033[B", 3), 3);
    tool_await(top, "1 lines above, 1 below");
    assert_equal(write(top->input, "q", 1), 1);
    tool_await(top, "\033[?1049l");
    tool_await(top, " icanon");
    tool_finish(top, 0);
}

Test(doctor, checks_each_thing_and_prints_json)
{
    assert_same_text(assert_shell(0, "ridl doctor --json | jq -r '.[].subject' | uniq | xargs"),
                     "namespaces broker transport memory io_uring limits governor links\n");
    assert_contains(assert_shell(2, "ridl doctor camera"), "two nodes");
}

Test(doctor, says_how_to_fix_settings_and_limits)
{
    assert_contains(assert_shell(1, "RIDL_TRANSPORT=smh ridl doctor"),
                    "fix: correct RIDL_TRANSPORT");
    assert_contains(assert_shell(1, "RIDL_WAIT=nap ridl doctor"), "RIDL_WAIT must be");
    const char *text = assert_shell(0, "ulimit -Sn 100; ulimit -Sf 4000000; ridl doctor");
    assert_contains(text, "only 100 descriptors");
    assert_contains(text, "fix: lift it: ulimit -f unlimited");
}

Test(doctor, finds_denied_namespaces_and_io_uring)
{
    deny_system_call("unshare");
    deny_system_call("io_uring_setup");
    const char *text = assert_shell(0, "RIDL_TRANSPORT= ridl doctor");
    assert_contains(text, "warning  namespaces  they are denied");
    assert_contains(text, "iceoryx fails, so auto uses shm: iceoryx needs a user and mount");
    assert_contains(text, "warning  io_uring    it is denied");
}

Test(doctor, finds_working_iceoryx_a_slow_governor_and_low_memory)
{
    skip_without_namespaces();
    assert_contains(assert_shell(0, "RIDL_TRANSPORT= ridl doctor"), "transport   iceoryx works");
    const char *text = assert_shell(
        0, "mkdir -p cpu/cpu0/cpufreq && echo powersave > cpu/cpu0/cpufreq/scaling_governor && "
           "echo 'MemAvailable: 1000 kB' > meminfo && unshare -rm sh -c 'mount --bind cpu "
           "/sys/devices/system/cpu && mount --bind meminfo /proc/meminfo && RIDL_DOMAIN=in ridl "
           "doctor'");
    assert_contains(text, "1 of 1 CPUs use 'powersave'");
    assert_contains(text, "only 1.02 MB is available");
}

Test(doctor, explains_why_two_nodes_are_not_connected)
{
    open_newer_consumer();
    open_scene();
    assert_contains(assert_shell(0, "ridl doctor camera viewer"), "'viewer' is linked to " DEPTH);
    assert_contains(assert_shell(1, "ridl doctor lost camera"), "RIDL_REMAP=camara=camera");
    assert_contains(assert_shell(1, "ridl doctor newer camera"),
                    "fix: build both from one contract");
    assert_contains(assert_shell(1, "ridl doctor viewr camera"), "did you mean 'viewer'?");
    assert_contains(assert_shell(1, "ridl doctor viewer spy"), "'viewer' consumes " DEPTH);
    assert_contains(assert_shell(1, "ridl doctor"), "problem  links       'newer' is refused");
}

Test(doctor, finds_a_provider_in_another_domain)
{
    open_camera(NULL);
    setenv("RIDL_DOMAIN", "lab", 1);
    open_viewer(NULL);
    assert_contains(assert_shell(0, "ridl doctor"),
                    "'camera' provides it in domain 'default', not 'lab'");
    assert_contains(assert_shell(1, "RIDL_DOMAIN= ridl doctor viewer camera"),
                    "it is in domain 'lab'");
}

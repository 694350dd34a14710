/* Each other transport, through its adapter. The harness itself checks every message. */
#include "tests/bench/program.h"
#include "tests/support/domain.h"

#include <unistd.h>

#define PEERS                                                                                      \
    BENCH "--rounds 1 --subject iceoryx --subject cyclonedds --subject zeromq "                    \
          "--transport socket --transport iceoryx-ports "

static const char *const peers[] = {"iceoryx", "cyclonedds", "zeromq", "ridl/socket",
                                    "ridl/iceoryx-ports"};

static void run_peers(const char *command)
{
    skip_without_namespaces();
    run_for_report(command);
    const json_t *skip = json_array_get(json_object_get(report, "skipped"), 0);
    if (strstr(text_at(skip, "reason"), "install"))
        cr_skip_test("%s: %s", text_at(skip, "subject"), text_at(skip, "reason"));
    expect_nothing_left();
}

TestSuite(peers, .init = set_up, .fini = tear_down, .timeout = 240);

Test(peers, each_carries_poses_without_loss_and_is_described)
{
    wait_to_spin();
    run_peers(PEERS "--scenario pose-throughput");
    const json_t *subjects = json_object_get(report, "subjects");
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++) {
        const json_t *result = find_result(peers[i], "spin");
        cr_expect_gt(number_at(result, "received"), 0, "%s", peers[i]);
        cr_expect_eq(number_at(result, "lost"), 0, "%s", peers[i]);
        const json_t *subject = json_array_get(subjects, i + 1);
        cr_expect(strchr(text_at(subject, "version"), '.'));
        cr_expect(*text_at(subject, "build") && *text_at(subject, "settings"));
    }
}

Test(peers, each_wakes_several_sleeping_readers_with_frames)
{
    run_peers(PEERS "--wait sleep --size 100001 --readers 3");
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++) {
        const json_t *result = find_result(peers[i], "sleep");
        const json_t *floor = find_result("floor", "sleep");
        cr_expect_eq(number_at(result, "received") + number_at(result, "lost"),
                     number_at(floor, "received") + number_at(floor, "lost"), "%s", peers[i]);
        cr_expect_gt(number_at(result, "p50_ns"), 0);
    }
}

Test(peers, iceoryx2_runs_if_it_is_built_and_otherwise_says_how_to_get_it)
{
    skip_without_namespaces();
    run_for_report(BENCH "--rounds 1 --subject iceoryx2 --scenario query-roundtrip");
    if (access(TEST_BINARY_DIR "/lib/libridl_bench_iceoryx2.so", F_OK) == 0) {
        cr_expect_gt(number_at(find_result("iceoryx2", "query"), "p50_ns"), 0);
        cr_expect_gt(number_at(find_result("iceoryx2", "pose"), "p50_ns"), 0);
    } else {
        cr_expect(strstr(output, "skipped: install Rust's cargo, and run tools/dev bench"), "%s",
                  output);
    }
    expect_nothing_left();
}

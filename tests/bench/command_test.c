#include "bench/harness/machine.h"
#include "tests/bench/program.h"
#include "tests/support/domain.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define ONCE BENCH "--rounds 1 "

static void expect_sound_times(const json_t *figures)
{
    const json_t *curve = json_object_get(figures, "curve");
    cr_expect_gt(item_at(json_array_get(curve, 0), 1), 0, "%s", output);
    cr_expect_geq(number_at(figures, "p50_ns"), item_at(json_array_get(curve, 0), 1));
    cr_expect_geq(number_at(figures, "p99_ns"), number_at(figures, "p50_ns"));
    cr_expect_geq(number_at(figures, "max_ns"), number_at(figures, "p99_ns"));
}

/* On a loaded machine a paced reader may fall behind and lose some. */
static void expect_sound(const json_t *result)
{
    cr_expect_gt(number_at(result, "received"), 0);
    cr_expect(number_at(result, "lost") == 0 || number_at(result, "rate_hz") > 0);
    cr_expect_eq(json_array_size(json_object_get(result, "rounds")), 1);
    if (text_is(result, "measures", "rate"))
        cr_expect_gt(number_at(result, "msgs_per_s"), 0);
    else
        expect_sound_times(result);
    if (text_is(result, "scenario", "startup"))
        return;
    cr_expect_gt(number_at(result, "cpu_percent"), 0);
    cr_expect_gt(number_at(result, "memory_bytes"), number_at(result, "daemon_memory_bytes"));
    cr_expect_eq(number_at(result, "daemon_memory_bytes") > 0,
                 !text_is(result, "subject", "floor"));
}

static void expect_sound_run(const char *command, size_t result_count, size_t verdict_count)
{
    run_for_report(command);
    const json_t *results = json_object_get(report, "results");
    cr_expect_eq(json_array_size(results), result_count, "%s", output);
    for (size_t i = 0; i < json_array_size(results); i++)
        expect_sound(json_array_get(results, i));
    const json_t *targets = json_object_get(report, "targets");
    size_t verdicts = 0;
    for (size_t i = 0; i < json_array_size(targets); i++)
        verdicts += json_is_boolean(json_object_get(json_array_get(targets, i), "holds"));
    cr_expect_eq(verdicts, verdict_count, "%s", output);
    for (const char *line = strchr(output, '\n'); line; line = strchr(line + 1, '\n')) {
        size_t width = strcspn(line + 1, "\n");
        /* A starved run's ratios can have any number of digits. */
        bool is_verdict = memmem(line + 1, width, "= ", 2) || memmem(line + 1, width, " or +", 5);
        cr_expect(width <= 100 || is_verdict, "too wide: %.120s", line + 1);
    }
}

/* Starts a long run, and blocks until subjects with each kind of daemon and file are set up. */
static void start_rounds(void)
{
    need_two_cpus();
    start(BENCH "--scenario pose-1khz --load 1 --wait sleep --transport iceoryx "
                "--transport iceoryx-ports --subject iceoryx2 --subject zeromq");
    while (!strstr(output, "round 1,"))
        cr_assert_not_null(fgets(output, sizeof output, printed), "it ended after: %s", output);
}

TestSuite(command, .init = set_up, .fini = tear_down, .timeout = 240);

Test(command, the_tight_scenarios_run_on_ridl_and_iceoryx)
{
    skip_without_namespaces();
    wait_to_spin();
    expect_sound_run(ONCE
                     "--transport iceoryx --subject iceoryx --wait spin --scenario pose-pingpong "
                     "--scenario depth-pingpong --scenario pose-throughput "
                     "--scenario query-roundtrip --scenario command-roundtrip",
                     3 + 15 + 3 + 4 + 4, 6);
    cr_expect(strstr(output, "skipped: its adapter has no calls"));
    cr_expect_eq(number_at(find_result("iceoryx", "2048x2048"), "bytes"), 16 << 20);
    /* The workers, the broker, the keeper and its RouDi. */
    cr_expect_geq(
        json_array_size(json_object_get(find_result("ridl/iceoryx", "spin"), "processes")), 5);
    const json_t *machine = json_object_get(report, "machine");
    cr_expect_eq(json_array_size(json_object_get(machine, "pinning")), 2);
    cr_expect(json_is_false(json_object_get(machine, "fifo")));
    expect_nothing_left();
}

Test(command, a_paced_pose_runs_with_each_wait_and_jitter)
{
    expect_sound_run(ONCE "--transport shm --scenario pose-1khz", 2 + 7, 4);
    cr_expect(strstr(output, "needs --load 4"));
    cr_expect(strstr(output, "Of those, 4 within the noise"), "%s", output);
    const json_t *result = find_result("ridl/shm", "auto, 10% jitter");
    cr_expect(text_is(result, "wait", "auto"));
    cr_expect_eq(number_at(result, "jitter_percent"), 10);
    cr_expect_eq(number_at(result, "rate_hz"), 1000);
    cr_expect_eq(number_at(result, "samples"), 100);
    expect_nothing_left();
}

Test(command, only_the_rows_of_a_noisy_verdict_get_further_rounds)
{
    /* One round settles nothing. Of these rows only ridl's spinning one has a target to meet. */
    wait_to_spin();
    run_for_report(ONCE "--transport shm --scenario pose-pingpong --settle 0.3");
    const json_t *judged = find_result("ridl/shm", "spin"),
                 *idle = find_result("ridl/shm", "sleep");
    size_t rounds = json_array_size(json_object_get(judged, "rounds"));
    cr_expect_gt(rounds, 1);
    cr_expect_eq(json_array_size(json_object_get(find_result("floor", "spin"), "rounds")), rounds);
    cr_expect_eq(json_array_size(json_object_get(idle, "rounds")), 1);
    cr_expect_eq(number_at(judged, "full_rounds"), 1);
    cr_expect_eq(number_at(judged, "p50_ns"), item_at(json_object_get(judged, "rounds"), 0));
}

Test(command, frames_fan_out_to_every_reader)
{
    expect_sound_run(ONCE "--transport shm --scenario depth-fanout --wait sleep", 6, 1);
    const json_t *result = find_result("ridl/shm", "16 readers, sleep");
    cr_expect_eq(number_at(result, "received") + number_at(result, "lost"), 16 * 6);
    cr_expect_eq(json_array_size(json_object_get(result, "processes")), 1 + 16 + 1);
    expect_nothing_left();
}

Test(command, the_pipeline_carries_three_streams_through_three_processes)
{
    expect_sound_run(ONCE "--transport shm --scenario pipeline --wait auto", 1, 1);
    const json_t *result = find_result("ridl/shm", "auto");
    expect_sound_times(json_object_get(result, "whole"));
    expect_sound_times(json_object_get(result, "colour"));
    expect_sound_times(json_object_get(result, "pose"));
    cr_expect_eq(json_array_size(json_object_get(result, "processes")), 3 + 1);
    cr_expect_lt(number_at(result, "transport_cpu_percent"), number_at(result, "cpu_percent"));
    expect_nothing_left();
}

Test(command, startup_is_timed_from_cold)
{
    expect_sound_run(ONCE "--transport shm --subject iceoryx --scenario startup", 4, 3);
    cr_expect_gt(number_at(find_result("ridl/shm", "cold"), "p50_ns"),
                 number_at(find_result("ridl/shm", "connect"), "p50_ns"));
    cr_expect_eq(number_at(find_result("ridl/shm", "first frame"), "samples"), 1);
    run_for_report(ONCE "--transport shm --scenario startup --settle 0.05");
    cr_expect_gt(json_array_size(json_object_get(find_result("ridl/shm", "cold"), "rounds")), 1);
    expect_nothing_left();
}

Test(command, a_workload_has_any_size_rate_and_readers)
{
    expect_sound_run(ONCE "--transport shm --size 1001 --rate 50000 --readers 3 --cpus none", 5, 0);
    const json_t *result = find_result("ridl/shm", "auto");
    cr_expect_eq(number_at(result, "bytes"), 1001);
    cr_expect_eq(number_at(result, "rate_hz"), 50000);
    cr_expect_eq(number_at(result, "received") + number_at(result, "lost"), 3 * 2008);
    expect_sound_times(json_object_get(result, "whole"));
    cr_expect(strstr(output, "not pinned"));
    expect_sound_run(ONCE "--transport shm --size 2K --rate max --readers 2 --wait sleep", 2, 0);
    expect_nothing_left();
}

Test(command, a_workload_has_a_contract_of_any_kind)
{
    static const char *const kinds[] = {
        "stream it { output image Image; version 1.0; }",
        "stream it { input path Path; version 1.0; }",
        "query it { request text String; response image Image; version 1.0; }",
        "command it { input path Path; output text String; result image Image; version 1.0; }",
        "command it { result text String; version 1.0; }"};
    setenv("RIDL_PATH", ".", true);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        FILE *file = fopen("it.ridl", "w");
        fprintf(file,
                "namespace mine\nimport sensor_msgs/msg/Image\nimport nav_msgs/msg/Path\n"
                "import std_msgs/msg/String\n%s\n",
                kinds[i]);
        fclose(file);
        expect_sound_run(
            ONCE "--transport shm --contract mine/it --size 64K --rate max --wait auto", 1, 0);
        const json_t *result = find_result("ridl/shm", "auto");
        cr_expect(text_is(result, "contract", "mine/it"));
        cr_expect_gt(number_at(result, "bytes"), 64 << 10);
    }
    expect_run(ONCE "--contract mine/it --readers 2", 1, "it has one reader");
    expect_run(ONCE "--contract mine/none", 1, "mine/none");
    expect_run(ONCE "--contract robonix/hal/localization/pose --size 1K", 1, "to put --size in");
    unlink("it.ridl");
    expect_nothing_left();
}

Test(command, a_workload_beyond_the_machines_memory_is_skipped)
{
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > INT64_C(64) << 30)
        cr_skip_test("this machine could run it");
    run_for_report(ONCE "--transport shm --size 256M --readers 64 --wait sleep");
    cr_expect(strstr(output, "skipped: it may need 67 GiB"), "%s", output);
}

Test(command, a_robots_own_settings_do_not_reach_the_subjects)
{
    expect_sound_run("env RIDL_DIR=robot RIDL_AUTOSTART=0 RIDL_TRANSPORT=pigeon " ONCE
                     "--scenario pose-pingpong --subject ridl/shm --wait sleep",
                     2, 0);
    expect_nothing_left();
}

Test(command, load_and_priority_are_reported_as_they_applied)
{
    need_two_cpus();
    start("chrt --fifo 1 true");
    bool allowed = finish() == 0;
    expect_run(BENCH "--rounds 2 --scenario pose-pingpong --subject ridl/shm --load 2 --fifo "
                     "--wait sleep --json - >out.json",
               0, "round 1");
    load_report();
    expect_nothing_left();
    const json_t *machine = json_object_get(report, "machine");
    cr_expect_eq(number_at(machine, "load"), 2);
    cr_expect_eq(true_at(machine, "fifo"), allowed);
    cr_expect_eq(text_is(machine, "fifo_refused", ""), allowed);
}

Test(command, a_dead_worker_fails_the_run_and_keeps_an_earlier_report)
{
    need_two_cpus();
    expect_run("echo '{\"earlier\": true}' >out.json", 0, "");
    expect_run(FAULTY "--scenario pose-pingpong --subject dies --json out.json", 1,
               "pose-pingpong, dies: its ping process died");
    load_report();
    cr_expect(true_at(report, "earlier"));
    expect_nothing_left();
}

Test(command, a_subject_that_cannot_run_is_skipped_with_its_reason)
{
    run_for_report(FAULTY
                   "--rounds 1 --scenario pose-throughput --subject absent --subject unbuilt");
    cr_expect(strstr(output, "skipped: it is not at home"));
    cr_expect(strstr(output, "skipped: ask for it nicely"));
    cr_expect_eq(json_array_size(json_object_get(report, "results")), 1); /* the floor's */
    const json_t *skip = json_array_get(json_object_get(report, "skipped"), 0);
    cr_expect(text_is(skip, "subject", "absent") && text_is(skip, "reason", "it is not at home"));
    expect_nothing_left();
}

Test(command, a_run_of_nothing_fails)
{
    need_two_cpus();
    expect_run(BENCH "--scenario startup --subject zeromq", 1, "nothing ran");
    expect_run(BENCH "--scenario pose-1khz --subject iceoryx --wait auto", 1, "nothing ran");
    expect_run(BENCH "--scenario pose-throughput --wait sleep", 1, "nothing ran");
    expect_nothing_left();
}

Test(command, ctrl_c_leaves_nothing)
{
    start_rounds();
    kill(-program, SIGINT);
    int status = finish();
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT, "%#x: %s", status, output);
    expect_nothing_left();
}

Test(command, kill_9_leaves_nothing)
{
    start_rounds();
    kill(program, SIGKILL);
    finish();
    cr_expect_null(strstr(output, "p50"), "the run went on: %s", output);
    cr_expect_gt(wait(NULL), 0); /* the process that clears up */
    expect_nothing_left();
}

Test(command, one_cpu_is_refused_at_once)
{
    cr_assert(machine_pin(&(struct machine){.cpus = {(size_t)sched_getcpu()}}, 0, 0));
    expect_run(BENCH "--quick", 1, "only one CPU");
    expect_nothing_left();
}

Test(command, an_unwritable_report_is_refused_before_the_run)
{
    need_two_cpus();
    expect_run(BENCH "--json missing/out.json", 1, "cannot write missing/out.json");
    cr_expect_null(strstr(output, "setting up"));
    expect_nothing_left();
}

Test(command, usage_errors_exit_with_2)
{
    expect_run(BENCH "--scenario pose", 2, "there are pose-pingpong, depth-pingpong");
    expect_run(BENCH "--subject pigeon", 2, "no subject is called 'pigeon'");
    expect_run(BENCH "--load -1", 2, "--load takes a number");
    expect_run(BENCH "--load 2x", 2, "--load takes a number");
    expect_run(BENCH "--transport pigeon", 2, "no subject is called 'ridl/pigeon'");
    expect_run(BENCH "--wait nap", 2, "there are spin, sleep, auto");
    expect_run(BENCH "--size 4G", 2, "--size takes");
    expect_run(BENCH "--size 7", 2, "--size takes");
    expect_run(BENCH "--rate nan", 2, "--rate takes");
    expect_run(BENCH "--readers 1.5", 2, "a whole number");
    expect_run(BENCH "--settle -1", 2, "--settle takes");
    expect_run(BENCH "--cpus 0", 2, "at least one for the readers");
    expect_run(BENCH "--cpus 1,1", 2, "twice");
    expect_run(BENCH "--quick --rounds 2", 2, "only one of");
    expect_run(BENCH "--scenario pipeline --rate 5", 2, "is fixed");
    expect_run(BENCH "--json", 2, "--help");
    expect_run(BENCH "pose-pingpong", 2, "--help");
}

Test(command, help_lists_scenarios_and_subjects)
{
    expect_run(BENCH "--help", 0, "pose-throughput");
    cr_expect(strstr(output, "Subjects: floor"));
    expect_run(BENCH "--version", 0, "ridl-bench " RIDL_VERSION);
}

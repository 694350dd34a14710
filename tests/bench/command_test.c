/* Runs the programs as a user does. Each test adopts their orphans and gives them an empty
 * TMPDIR, so that whatever they leave behind is seen. */
#include "bench/harness/machine.h"
#include "bench/harness/process.h"
#include "bench/report/fields.h"
#include "tests/support/domain.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BENCH "'" TEST_BINARY_DIR "/bin/ridl-bench' "
#define FAULTY "'" TEST_BINARY_DIR "/tests/bin/faulty-bench' --quick "

static char folder[] = "/tmp/bench-test-XXXXXX";
static pid_t program;
static FILE *printed; /* both of its standard streams */
static char output[1 << 16];
static json_t *report;

static void set_up(void)
{
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(chdir(folder), 0);
    setenv("TMPDIR", folder, true);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void tear_down(void)
{
    json_decref(report);
    rmdir(folder);
}

static void start(const char *command)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    program = process_fork("program", SIGTERM);
    if (program == 0) {
        setpgid(0, 0);
        signal(SIGINT, SIG_DFL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        close(ends[0]);
        close(ends[1]);
        char line[1024];
        snprintf(line, sizeof line, "exec %s", command);
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    printed = fdopen(ends[0], "r");
}

/* Gives the wait status. */
static int finish(void)
{
    output[fread(output, 1, sizeof output - 1, printed)] = '\0';
    fclose(printed);
    int status;
    cr_assert_eq(waitpid(program, &status, 0), program);
    return status;
}

static void expect_run(const char *command, int exit_status, const char *words)
{
    start(command);
    int status = finish();
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == exit_status, "%s\nstatus %#x: %s",
              command, status, output);
    cr_expect(strstr(output, words), "no \"%s\" in: %s", words, output);
}

static void expect_nothing_left(void)
{
    cr_expect_eq(waitpid(-1, NULL, WNOHANG), -1, "a process was left");
    cr_expect_null(strstr(output, "did not leave"), "%s", output);
    cr_expect_eq(rmdir(folder), 0, "a file was left in %s", folder);
}

static void load_report(void)
{
    report = json_load_file("out.json", 0, NULL);
    unlink("out.json");
    cr_assert_not_null(report);
}

static const json_t *find_result(const char *scenario, const char *subject, double bytes,
                                 bool reference)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (text_is(result, "scenario", scenario) && text_is(result, "subject", subject) &&
            number_at(result, "bytes") == bytes && true_at(result, "reference") == reference)
            return result;
    }
    cr_assert_fail("no %s for %s at %.0f bytes in: %s", scenario, subject, bytes, output);
    return NULL;
}

static size_t round_count(const json_t *result)
{
    return json_array_size(json_object_get(result, "rounds"));
}

static void need_two_cpus(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2)
        cr_skip_test("only one CPU is usable");
}

static void expect_sound(const json_t *result, size_t daemons)
{
    const char *scenario = text_at(result, "scenario"), *subject = text_at(result, "subject");
    cr_expect(text_is(result, "wait", "spin"));
    cr_expect(json_is_integer(json_object_get(result, "lost")) && number_at(result, "lost") == 0);
    cr_expect_geq(round_count(result), 5);
    cr_expect_eq(round_count(result), round_count(find_result(scenario, "floor", 64, false)));
    if (strcmp(scenario, "pose-throughput") == 0) {
        cr_expect_gt(number_at(result, "msgs_per_s"), 0);
    } else {
        cr_expect_str_eq(text_at(result, "round_trip"),
                         strstr(scenario, "pingpong") ? "half" : "whole");
        cr_expect_gt(number_at(result, "p50_ns"), 0);
        cr_expect_geq(number_at(result, "p99_ns"), number_at(result, "p50_ns"));
        cr_expect_geq(number_at(result, "max_ns"), number_at(result, "p99_ns"));
    }
    cr_expect_gt(number_at(result, "cpu_percent"), 0);
    cr_expect_gt(number_at(result, "memory_bytes"), number_at(result, "daemon_memory_bytes"));
    cr_expect_eq(number_at(result, "daemon_memory_bytes") > 0, daemons > 0);
    cr_expect_geq(json_array_size(json_object_get(result, "processes")), 2 + daemons, "%s",
                  subject);
}

static void expect_sound_result(const char *scenario, const char *subject, double bytes,
                                size_t daemons)
{
    expect_sound(find_result(scenario, subject, bytes, false), daemons);
}

static void expect_sound_calls(const char *subject, double bytes, size_t daemons)
{
    static const struct {
        const char *scenario, *exchange;
        bool reference;
    } rows[] = {{"query-roundtrip", "query", false},
                {"query-roundtrip", "pose", true},
                {"command-roundtrip", "command", false},
                {"command-roundtrip", "query", true}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const json_t *result = find_result(rows[i].scenario, subject, bytes, rows[i].reference);
        cr_expect_str_eq(text_at(result, "exchange"), rows[i].exchange);
        expect_sound(result, daemons);
    }
}

static void expect_sound_subject(const char *subject, size_t daemons)
{
    expect_sound_result("pose-pingpong", subject, 80, daemons);
    expect_sound_result("depth-pingpong", subject, 4096, daemons);
    expect_sound_result("depth-pingpong", subject, 640 * 480 * 4, daemons);
    expect_sound_result("depth-pingpong", subject, 16 << 20, daemons);
    expect_sound_result("pose-throughput", subject, 80, daemons);
}

/* Starts a long run, and blocks until every subject is set up. */
static void start_rounds(void)
{
    need_two_cpus();
    start(BENCH "--scenario pose-pingpong --load 1");
    while (!strstr(output, "round 1 of"))
        cr_assert_not_null(fgets(output, sizeof output, printed), "it ended after: %s", output);
}

TestSuite(command, .init = set_up, .fini = tear_down, .timeout = 240);

Test(command, a_quick_run_reports_every_scenario_and_subject)
{
    need_two_cpus();
    skip_without_namespaces();
    expect_run(
        BENCH "--quick --json out.json --subject ridl/iceoryx --subject ridl/shm --subject iceoryx",
        0, "p99.9");
    load_report();
    expect_nothing_left();
    const json_t *machine = json_object_get(report, "machine");
    cr_expect_eq(json_array_size(json_object_get(machine, "pinning")), 2);
    cr_expect(json_is_false(json_object_get(machine, "fifo")));
    const json_t *skipped = json_object_get(report, "skipped");
    cr_expect_eq(json_array_size(skipped), 2, "%s", output);
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        cr_expect_str_eq(text_at(json_array_get(skipped, i), "subject"), "iceoryx");
        cr_expect_str_eq(text_at(json_array_get(skipped, i), "reason"), "its adapter has no calls");
    }
    expect_sound_result("pose-pingpong", "floor", 64, 0);
    expect_sound_subject("iceoryx", 1);
    expect_sound_subject("ridl/iceoryx", 3);
    expect_sound_subject("ridl/shm", 1);
    expect_sound_calls("floor", 64, 0);
    expect_sound_calls("ridl/iceoryx", 80, 3);
    expect_sound_calls("ridl/shm", 80, 1);
    const json_t *targets = json_object_get(report, "targets");
    cr_expect_eq(json_array_size(targets), 12);
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        cr_expect_gt(number_at(target, "ratio"), 0);
        cr_expect(json_is_boolean(json_object_get(target, "holds")));
    }
    static const char *const words[] = {"<= 1.5x or +75 ns", "its own pose", "its own query",
                                        "times are half a round trip",
                                        "times are a whole round trip"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        cr_expect(strstr(output, words[i]), "no \"%s\" in: %s", words[i], output);
}

Test(command, a_robots_own_settings_do_not_reach_the_subjects)
{
    need_two_cpus();
    expect_run("env RIDL_DIR=robot RIDL_AUTOSTART=0 RIDL_TRANSPORT=pigeon " BENCH
               "--quick --scenario pose-pingpong --subject ridl/shm --json out.json",
               0, "not measured");
    load_report();
    expect_sound_result("pose-pingpong", "ridl/shm", 80, 1);
    expect_nothing_left();
}

Test(command, load_and_priority_are_reported_as_they_applied)
{
    need_two_cpus();
    start("chrt --fifo 1 true");
    bool allowed = finish() == 0;
    expect_run(BENCH "--quick --scenario pose-pingpong --subject ridl/shm --load 2 --fifo --json - "
                     ">out.json",
               0, "round 1");
    load_report();
    expect_nothing_left();
    const json_t *machine = json_object_get(report, "machine");
    cr_expect_eq(number_at(machine, "load"), 2);
    cr_expect_eq(true_at(machine, "fifo"), allowed);
    cr_expect_eq(text_is(machine, "fifo_refused", ""), allowed);
}

Test(command, a_corrupted_payload_fails_the_run)
{
    need_two_cpus();
    expect_run(FAULTY "--scenario pose-pingpong --subject wrong-position", 1,
               "position.z is wrong");
    expect_run(FAULTY "--scenario pose-throughput --subject wrong-string", 1, "a string is wrong");
    expect_run(FAULTY "--scenario depth-pingpong --subject wrong-pixel", 1, "last pixel is wrong");
    expect_run(FAULTY "--scenario pose-throughput --subject repeats", 1, "twice or out of order");
    expect_nothing_left();
}

Test(command, a_corrupted_request_or_another_calls_answer_fails_the_run)
{
    need_two_cpus();
    expect_run(FAULTY "--scenario query-roundtrip --subject wrong-position", 1,
               "position.z is wrong");
    expect_run(FAULTY "--scenario query-roundtrip --subject wrong-answer", 1, "the wrong answer");
    expect_run(FAULTY "--scenario command-roundtrip --subject wrong-answer", 1, "the wrong answer");
    expect_nothing_left();
}

Test(command, loss_is_counted_exactly)
{
    need_two_cpus();
    expect_run(FAULTY "--scenario pose-throughput --subject drops --json out.json", 0, "drops");
    load_report();
    /* One in a thousand. A starved turn is cut short, so the count comes from what arrived. */
    const json_t *result = find_result("pose-throughput", "drops", 80, false);
    double lost = number_at(result, "lost"), sent = number_at(result, "received") + lost;
    cr_expect_gt(lost, 0);
    cr_expect_float_eq(lost, sent / 1000, 1);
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
    need_two_cpus();
    expect_run(FAULTY "--scenario pose-throughput --subject absent --json out.json", 0,
               "skipped: it is not at home");
    load_report();
    cr_expect_eq(json_array_size(json_object_get(report, "results")), 1); /* the floor's */
    const json_t *skip = json_array_get(json_object_get(report, "skipped"), 0);
    cr_expect(text_is(skip, "subject", "absent") && text_is(skip, "reason", "it is not at home"));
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
    cr_assert(machine_pin(0, (size_t)sched_getcpu()));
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
    expect_run(BENCH "--json", 2, "--help");
    expect_run(BENCH "pose-pingpong", 2, "--help");
}

Test(command, help_lists_scenarios_and_subjects)
{
    expect_run(BENCH "--help", 0, "pose-throughput");
    cr_expect(strstr(output, "Subjects: floor"));
    expect_run(BENCH "--version", 0, "ridl-bench " RIDL_VERSION);
}

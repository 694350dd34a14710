#include "tests/bench/program.h"

#include "bench/harness/process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/bench-test-XXXXXX";
pid_t program;
FILE *printed;
char output[OUTPUT_SIZE];
json_t *report;

void set_up(void)
{
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(chdir(folder), 0);
    setenv("TMPDIR", folder, true);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void tear_down(void)
{
    json_decref(report);
    rmdir(folder);
}

void start(const char *command)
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

int finish(void)
{
    output[fread(output, 1, sizeof output - 1, printed)] = '\0';
    fclose(printed);
    int status;
    cr_assert_eq(waitpid(program, &status, 0), program);
    return status;
}

void expect_run(const char *command, int exit_status, const char *words)
{
    start(command);
    int status = finish();
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == exit_status, "%s\nstatus %#x: %s",
              command, status, output);
    cr_expect(strstr(output, words), "no \"%s\" in: %s", words, output);
}

void expect_nothing_left(void)
{
    cr_expect_eq(waitpid(-1, NULL, WNOHANG), -1, "a process was left");
    cr_expect_null(strstr(output, "did not leave"), "%s", output);
    cr_expect_eq(rmdir(folder), 0, "a file was left in %s", folder);
}

void load_report(void)
{
    json_decref(report);
    report = json_load_file("out.json", 0, NULL);
    unlink("out.json");
    cr_assert_not_null(report);
}

void need_two_cpus(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2)
        cr_skip_test("only one CPU is usable");
}

void wait_to_spin(void)
{
    cr_assert_eq(
        flock(open(TEST_BINARY_DIR "/tests/bin/faulty-bench", O_RDONLY | O_CLOEXEC), LOCK_EX), 0);
}

void run_for_report(const char *command)
{
    need_two_cpus();
    char line[512];
    snprintf(line, sizeof line, "%s --json out.json", command);
    expect_run(line, 0, "round 1");
    load_report();
}

const json_t *find_result(const char *subject, const char *variant)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (text_is(result, "subject", subject) && text_is(result, "variant", variant))
            return result;
    }
    cr_assert_fail("no %s for %s in: %s", variant, subject, output);
    return NULL;
}

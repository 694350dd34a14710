#include "tests/support/roudi.h"

#include "bench/subjects/sandbox.h"
#include "tests/support/checks.h"
#include "tests/support/domain.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define POOLS_FILE "/tmp/roudi-pools.toml"

struct plan {
    const char *pools;
    void (*test)(void *argument);
    void *argument;
};

static void execute_roudi(void *output)
{
    dup2(*(int *)output, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    signal(SIGPIPE, SIG_IGN);
    setenv("LD_PRELOAD", SPARSE_MEMSET, 1);
    /* With monitoring, a paused process would lose its chunks. */
    execlp("iox-roudi", "iox-roudi", "--monitoring-mode", "off", "--log-level", "off",
           "--config-file", POOLS_FILE, (char *)NULL);
}

struct child roudi_start(const char *pools)
{
    char text[1024];
    snprintf(text, sizeof text, "[general]\nversion = 1\n[[segment]]\n%s", pools);
    int output[2];
    assert_true(sandbox_write_file(POOLS_FILE, text) && pipe2(output, O_CLOEXEC) == 0);
    struct child roudi = child_start(execute_roudi, &output[1]);
    close(output[1]);
    FILE *lines = fdopen(output[0], "r");
    do
        assert_true(lines && fgets(text, sizeof text, lines));
    while (!strstr(text, "RouDi is ready"));
    fclose(lines);
    return roudi;
}

/* The test is a child again, so that RouDi is not among the processes that it waits for. */
static void run_in_sandbox(void *argument)
{
    const struct plan *plan = argument;
    assert_true(sandbox_enter((const char *[]){test_domain_folder(), BUILD_DIR, SOURCE_DIR, NULL}));
    if (plan->pools)
        roudi_start(plan->pools);
    int status = child_wait(child_start(plan->test, plan->argument));
    children_kill();
    _exit(status);
}

void run_beside_roudi(const char *pools, void (*test)(void *argument), void *argument)
{
    skip_without_namespaces();
    struct plan plan = {pools, test, argument};
    assert_equal(child_wait(child_start(run_in_sandbox, &plan)), 0);
}

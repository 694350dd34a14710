#include "tests/support/roudi.h"

#include "tests/support/checks.h"
#include "tests/support/container.h"
#include "tests/support/domain.h"
#include "tests/support/shell.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define POOLS_FILE "/tmp/roudi-pools.toml"

static struct plan {
    const char *pools;
    void (*test)(void);
} plan;

static const char *monitoring = "off"; /* with it, a paused process loses its ports */

static void execute_roudi(void *output)
{
    dup2(*(int *)output, STDOUT_FILENO);
    dup2(creat(ROUDI_LOG, S_IRUSR | S_IWUSR), STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    signal(SIGPIPE, SIG_IGN);
    setenv("LD_PRELOAD", SPARSE_MEMSET, 1);
    execlp("iox-roudi", "iox-roudi", "--monitoring-mode", monitoring, "--log-level", "warning",
           "--config-file", POOLS_FILE, (char *)NULL);
}

struct child roudi_start(const char *pools)
{
    FILE *file = fopen(POOLS_FILE, "we");
    assert_true(file);
    fprintf(file, "[general]\nversion = 1\n[[segment]]\n%s", pools);
    fclose(file);
    int output[2];
    assert_equal(pipe2(output, O_CLOEXEC), 0);
    struct child roudi = child_start(execute_roudi, &output[1]);
    close(output[1]);
    FILE *lines = fdopen(output[0], "r");
    char text[256];
    do
        assert_true(lines && fgets(text, sizeof text, lines));
    while (!strstr(text, "RouDi is ready"));
    fclose(lines);
    return roudi;
}

struct child roudi_start_monitoring(const char *pools)
{
    monitoring = "on";
    return roudi_start(pools);
}

static void run_test(void *unused)
{
    (void)unused;
    plan.test();
}

/* The test is a child again, so that RouDi is not among the processes that it waits for. */
static void run_in_container(void)
{
    assert_equal(mount(NULL, "/dev/shm", NULL, MS_REMOUNT, "size=16g"), 0);
    /* If it is still empty, a folder of the container's own, which the test can remove. */
    if (!*assert_shell(0, "ls -A '%s'", test_domain_folder())) {
        assert_equal(umount(test_domain_folder()), 0);
        assert_equal(chmod(test_domain_folder(), S_IRWXU), 0);
    }
    if (plan.pools)
        roudi_start(plan.pools);
    assert_equal(child_wait(child_start(run_test, NULL)), 0);
}

void run_beside_roudi(const char *pools, void (*test)(void))
{
    plan = (struct plan){pools, test};
    container_run(run_in_container, 0);
}

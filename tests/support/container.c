#include "tests/support/container.h"

#include "tests/support/checks.h"
#include "tests/support/domain.h"
#include "tests/support/shell.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KEPT_FOLDERS = 3
};

struct container {
    void (*run)(void);
    uid_t user;
};

static void enter_namespaces(uid_t user)
{
    uid_t outer_user = geteuid();
    gid_t outer_group = getegid();
    assert_equal(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID), 0);
    int groups = open("/proc/self/setgroups", O_WRONLY | O_CLOEXEC);
    int user_map = open("/proc/self/uid_map", O_WRONLY | O_CLOEXEC);
    int group_map = open("/proc/self/gid_map", O_WRONLY | O_CLOEXEC);
    assert_true(dprintf(groups, "deny") > 0);
    assert_true(dprintf(user_map, "%u %u 1", user, outer_user) > 0);
    assert_true(dprintf(group_map, "%u %u 1", user, outer_group) > 0);
}

static void mount_own_files(void)
{
    const char *kept[KEPT_FOLDERS] = {test_domain_folder(), TEST_SOURCE_DIR, TEST_BINARY_DIR};
    char sources[KEPT_FOLDERS][32];
    for (size_t i = 0; i < KEPT_FOLDERS; i++)
        snprintf(sources[i], sizeof *sources, "/proc/self/fd/%d",
                 open(kept[i], O_PATH | O_CLOEXEC));
    assert_equal(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), 0);
    assert_equal(mount("tmp", "/tmp", "tmpfs", 0, NULL), 0);
    assert_equal(mount("shm", "/dev/shm", "tmpfs", 0, "size=64m"), 0);
    for (size_t i = 0; i < KEPT_FOLDERS; i++) {
        if (access(kept[i], F_OK) == 0)
            continue;
        assert_shell(0, "mkdir -p '%s'", kept[i]);
        assert_equal(mount(sources[i], kept[i], NULL, MS_BIND | MS_REC, NULL), 0);
    }
}

static void contain(void *argument)
{
    const struct container *container = argument;
    enter_namespaces(container->user);
    pid_t first = fork();
    if (first == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        mount_own_files();
        container->run();
        _exit(0);
    }
    int status;
    assert_equal(waitpid(first, &status, 0), first);
    assert_equal(status, 0);
}

struct child container_start(void (*run)(void), uid_t user)
{
    skip_without_namespaces();
    return child_start(contain, &(struct container){run, user});
}

void container_run(void (*run)(void), uid_t user)
{
    assert_equal(child_wait(container_start(run, user)), 0);
}

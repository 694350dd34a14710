#include "bench/subjects/roudi.h"

#include "bench/harness/process.h"
#include "bench/subjects/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#define CONFIGURATION_FILE "/tmp/pools.toml"

static bool write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}

static bool map_to_root(const char *path, unsigned id)
{
    char map[32];
    snprintf(map, sizeof map, "0 %u 1", id);
    return write_file(path, map);
}

static bool enter_namespaces(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           write_file("/proc/self/setgroups", "deny") && map_to_root("/proc/self/uid_map", user) &&
           map_to_root("/proc/self/gid_map", group) &&
           mount("tmpfs", "/tmp", "tmpfs", 0, NULL) == 0 &&
           mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL) == 0;
}

void roudi_start(const char *configuration)
{
    if (!enter_namespaces())
        subject_skip("its own RouDi needs a user namespace, which this machine denies: %s",
                     strerror(errno));
    int output[2];
    if (!write_file(CONFIGURATION_FILE, configuration) || pipe2(output, O_CLOEXEC) != 0)
        subject_fail("cannot start RouDi: %s", strerror(errno));

    if (process_fork("iox-roudi", SIGKILL) == 0) {
        dup2(output[1], STDOUT_FILENO);
        dup2(output[1], STDERR_FILENO);
        /* With monitoring, a run paused for two seconds would lose its chunks. */
        execlp("iox-roudi", "iox-roudi", "--monitoring-mode", "off", "--log-level", "error",
               "--config-file", CONFIGURATION_FILE, (char *)NULL);
        subject_skip("cannot run iox-roudi (Debian's package iceoryx): %s", strerror(errno));
    }
    close(output[1]);

    /* The pipe stays open, or RouDi would die of its next line. */
    FILE *lines = fdopen(output[0], "r");
    char line[256] = "";
    while (lines && fgets(line, sizeof line, lines))
        if (strstr(line, "RouDi is ready"))
            return;
    subject_skip("iox-roudi did not start: %.*s", (int)strcspn(line, "\n"), line);
}

#include "bench/subjects/sandbox.h"

#include "bench/subjects/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Brings back the entry of `place` that `folder` lies in, if there is one. */
static bool keep(const char *folder, const char *place, int hidden)
{
    size_t length = strlen(place);
    if (strncmp(folder, place, length) != 0 || folder[length] != '/')
        return true;
    const char *entry = folder + length + 1;
    int entry_length = (int)strcspn(entry, "/");
    char from[PATH_MAX], to[PATH_MAX];
    snprintf(from, sizeof from, "/proc/self/fd/%d/%.*s", hidden, entry_length, entry);
    snprintf(to, sizeof to, "%s/%.*s", place, entry_length, entry);
    if (mkdir(to, S_IRWXU) != 0)
        return errno == EEXIST;
    return mount(from, to, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static bool cover(const char *place, const char *const kept[])
{
    int hidden = open(place, O_PATH | O_CLOEXEC);
    if (hidden < 0)
        return false;
    bool is_covered = mount("tmpfs", place, "tmpfs", 0, NULL) == 0;
    for (; is_covered && *kept; kept++)
        is_covered = keep(*kept, place, hidden);
    close(hidden);
    return is_covered;
}

static bool enter(int namespaces)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER | namespaces) == 0 && write_file("/proc/self/setgroups", "deny") &&
           map_to_root("/proc/self/uid_map", user) && map_to_root("/proc/self/gid_map", group);
}

static void require_allowed(bool allowed, const char *kept_apart)
{
    if (!allowed)
        subject_skip("keeping its %s apart needs a user namespace, which this machine denies: %s",
                     kept_apart, strerror(errno));
}

void sandbox_files(const char *folder)
{
    /* ridl's programs lie near this one, which may have been built in /tmp. */
    char program[PATH_MAX];
    const char *kept[] = {folder, realpath("/proc/self/exe", program) ? dirname(program) : NULL,
                          NULL};
    require_allowed(enter(CLONE_NEWNS) && cover("/tmp", kept) && cover("/dev/shm", kept), "files");
}

void sandbox_network(void)
{
    require_allowed(enter(CLONE_NEWNET), "network");
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    require_allowed(ioctl(control, SIOCSIFFLAGS, &loopback) == 0, "network");
    close(control);
}

#include "bench/subjects/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

bool sandbox_write_file(const char *path, const char *text)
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
    return sandbox_write_file(path, map);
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

bool sandbox_enter(const char *const kept[])
{
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           sandbox_write_file("/proc/self/setgroups", "deny") &&
           map_to_root("/proc/self/uid_map", user) && map_to_root("/proc/self/gid_map", group) &&
           cover("/tmp", kept) && cover("/dev/shm", kept);
}

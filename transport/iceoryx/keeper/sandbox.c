#include "transport/iceoryx/keeper/sandbox.h"

#include "transport/os/error.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

enum {
    MOUNT_FLAGS = MS_NOSUID | MS_NODEV
};

ridl_status sandbox_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !written)
        return fail_errno("cannot write %s", path);
    return RIDL_OK;
}

/* iceoryx needs a passwd and a group entry. Root has both, where the user may have neither. */
static ridl_status map_to_root(const char *map, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "0 %u 1", id);
    return sandbox_write(map, line, strlen(line));
}

static ridl_status make_namespaces(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        return fail_errno("unshare");
    if (sandbox_write("/proc/self/setgroups", "deny", strlen("deny")) != RIDL_OK ||
        map_to_root("/proc/self/uid_map", user) != RIDL_OK ||
        map_to_root("/proc/self/gid_map", group) != RIDL_OK)
        return RIDL_SYSTEM;
    /* Mounts made under a new user namespace never propagate to the host. */
    if (mount("ridl", "/tmp", "tmpfs", MOUNT_FLAGS, "mode=0700") != 0)
        return fail_errno("cannot mount /tmp");
    if (mount("ridl", "/dev/shm", "tmpfs", MOUNT_FLAGS, "mode=0700,size=512m") != 0)
        return fail_errno("cannot mount /dev/shm");
    return chdir("/") == 0 ? RIDL_OK : fail_errno("cannot leave the working folder");
}

ridl_status sandbox_enter(void)
{
    if (make_namespaces() == RIDL_OK)
        return RIDL_OK;
    return fail(RIDL_UNAVAILABLE, "iceoryx needs a user and mount namespace, which is denied (%s)",
                ridl_last_error());
}

ridl_status sandbox_lift_limit(void)
{
    if (mount(NULL, "/dev/shm", NULL, MS_REMOUNT | MOUNT_FLAGS, "size=0") != 0)
        return fail_errno("cannot enlarge the private /dev/shm");
    return RIDL_OK;
}

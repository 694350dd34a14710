/* ridl-roudi-probe registers with RouDi just before a user's process does. Whatever would abort or
 * block that process, happens to the probe instead. It sends one report on SPAWN_PASSED_FD.
 *
 * First it has RouDi free the ports and chunks of ridl's processes that were killed. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_PROBE_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_PROBE_H

#include <errno.h>
#include <glob.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PROBE_PROGRAM "ridl-roudi-probe"
#define ROUDI_SOCKET "/tmp/roudi"

enum {
    ROUDI_PATIENCE_SECONDS = 2
};

enum probe_result {
    PROBE_OK,
    PROBE_NO_ANSWER,
    PROBE_NOT_REGISTERED,
    PROBE_NO_PORT,
    PROBE_RESULT_COUNT
};

struct probe_report {
    uint32_t result;
    uint32_t largest_payload;
    uint64_t address_space; /* what registering takes */
};

/* iceoryx keeps a socket and a lock for each process, and removes them only in a whole exit. */
struct runtime_files {
    char name[48], socket[64], lock[64];
};

static inline void runtime_files_name(struct runtime_files *files, uint32_t random)
{
    snprintf(files->name, sizeof files->name, "ridl-%d-%08x", getpid(), random);
    snprintf(files->socket, sizeof files->socket, "/tmp/%s", files->name);
    snprintf(files->lock, sizeof files->lock, "/tmp/%s.lock", files->name);
}

static inline void runtime_files_remove(const struct runtime_files *files)
{
    unlink(files->socket);
    unlink(files->lock);
}

/* Calls `found`, if not NULL, with each name that a killed process of this user has left, and
 * counts them. `socket` is an unbound datagram socket. */
static inline size_t find_dead_runtimes(int socket, void (*found)(const char *name))
{
    glob_t paths;
    size_t count = 0;
    if (glob("/tmp/ridl-[0-9]*-????????", GLOB_NOSORT, NULL, &paths) != 0)
        return 0;
    for (char **path = paths.gl_pathv; *path; path++) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        snprintf(address.sun_path, sizeof address.sun_path, "%s", *path);
        struct stat file;
        if (lstat(*path, &file) != 0 || !S_ISSOCK(file.st_mode) || file.st_uid != geteuid() ||
            connect(socket, (struct sockaddr *)&address, sizeof address) == 0 ||
            errno != ECONNREFUSED)
            continue;
        count++;
        if (found)
            found(*path + strlen("/tmp/"));
    }
    globfree(&paths);
    return count;
}

#endif

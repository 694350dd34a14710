/* ridl-roudi-probe registers with RouDi just before a user's process does. Whatever would abort or
 * block that process, happens to the probe instead. It sends one report on SPAWN_PASSED_FD. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_PROBE_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_PROBE_H

#include <stdint.h>
#include <stdio.h>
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

#endif

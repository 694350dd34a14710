#include "bench/subjects/roudi.h"

#include "bench/harness/process.h"
#include "bench/subjects/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONFIGURATION_FILE "/tmp/pools.toml"

enum {
    CHUNK_HEADER_BYTES = 40
};

/* Whole cache lines with the chunk's header, so that neighbours share none. */
static size_t pool_size(size_t message_size)
{
    return (CHUNK_HEADER_BYTES + message_size + 63) / 64 * 64 - CHUNK_HEADER_BYTES;
}

static bool write_pools(const struct stream *streams, size_t count,
                        roudi_message_size *message_size, uint32_t spare_chunks)
{
    FILE *file = fopen(CONFIGURATION_FILE, "we");
    if (!file)
        return false;
    fputs("[general]\nversion = 1\n[[segment]]\n", file);
    uint32_t chunks = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = pool_size(message_size(&streams[i]));
        chunks += streams[i].depth + streams[i].readers + spare_chunks;
        if (i + 1 == count || pool_size(message_size(&streams[i + 1])) != size) {
            fprintf(file, "[[segment.mempool]]\nsize = %zu\ncount = %u\n", size, chunks);
            chunks = 0;
        }
    }
    return fclose(file) == 0;
}

void roudi_start(const struct stream *streams, size_t count, roudi_message_size *message_size,
                 uint32_t spare_chunks, const char *folder)
{
    sandbox_files(folder);
    int output[2];
    if (!write_pools(streams, count, message_size, spare_chunks) || pipe2(output, O_CLOEXEC) != 0)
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

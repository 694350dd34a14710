/* A region is a piece of shared memory that can be passed to another process. */
#ifndef RIDL_TRANSPORT_REGION_H
#define RIDL_TRANSPORT_REGION_H

#include <ridl/status.h>

#include <stdbool.h>
#include <stdint.h>

enum {
    REGION_ALIGNMENT = 4096
};

/* Its memory is committed, so touching it never raises SIGBUS, and starts as zeros. */
struct region {
    int fd;
    int lease;       /* whoever maps the region keeps a copy open; -1 if none is needed */
    uint64_t offset; /* a multiple of REGION_ALIGNMENT */
    uint64_t length;
};

/* What a transport may ask of the program that it runs in. */
struct transport_host {
    /* Gives a packet socket whose other end goes to the domain's one running `program`, which
     * the broker starts if need be. The program receives that end on SPAWN_PASSED_FD, as a packet
     * of one byte and one descriptor, and leaves when SPAWN_PASSED_FD hangs up. If it cannot be
     * started, the socket hangs up. If it was started for this dial, a packet of one byte says
     * so, since its first answer may then be slow. Thread-safe. */
    ridl_status (*dial)(struct transport_host *host, const char *program, int *socket);
};

/* Each source of regions is one such function. The caller closes the region. Thread-safe; may
 * block, but never for ever. RIDL_LIMIT: the source has no piece that large left, and a smaller
 * request may succeed. RIDL_UNAVAILABLE: the source does not work here, for the recorded reason. */
typedef ridl_status region_source(struct transport_host *host, const char *channel, uint64_t length,
                                  struct region *region);

/* For sources: gives the region's part of its file memory of its own. RIDL_LIMIT: there is not
 * that much. */
ridl_status region_commit(const struct region *region);

/* Maps and pre-faults all of it, after checking that it lies within its file. The mapping needs
 * the lease, but not `fd`, to stay open. */
ridl_status region_map(const struct region *region, bool writable, void **memory);
void region_unmap(const struct region *region, void *memory);

/* Closes both descriptors. */
void region_close(struct region *region);

#endif

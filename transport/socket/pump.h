/* One thread for all of a process's socket lanes, which lives while there are any. It sleeps unless
 * a socket has filled up, or a writer waits for a lossless reader. */
#ifndef RIDL_TRANSPORT_SOCKET_PUMP_H
#define RIDL_TRANSPORT_SOCKET_PUMP_H

#include "transport/io/loop.h"
#include "transport/socket/batch.h"

#include <ridl/status.h>

#include <sys/epoll.h>
#include <uthash.h>

struct pump_watch {
    int fd;
    uint32_t events; /* EPOLLIN or EPOLLOUT */
    /* In the pump's thread, once for each pump_arm; may be spurious. Gives a send for this round's
     * batch, or NULL. */
    struct send *(*ready)(struct pump_watch *watch);
    /* Whether the process's exit should wait for it. May be NULL. */
    bool (*is_busy)(struct pump_watch *watch);
    bool is_added;
    UT_hash_handle hh;
};

/* These two wait for the pump's round to end, so the caller holds no lock that `ready` takes. */
ridl_status pump_add(struct pump_watch *watch);
/* Nothing of the watch's is called after this. One that was not added is ignored. */
void pump_remove(struct pump_watch *watch);

/* From any thread, between those two. Never waits. */
void pump_arm(const struct pump_watch *watch);

#endif

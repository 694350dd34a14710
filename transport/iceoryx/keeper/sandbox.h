/* RouDi's file names are compiled in. A private /tmp and /dev/shm keep ours apart from the host's
 * and from other domains', and vanish with their last user. */
#ifndef RIDL_KEEPER_SANDBOX_H
#define RIDL_KEEPER_SANDBOX_H

#include <ridl/status.h>

#include <stddef.h>

/* Enters a new user and mount namespace. The process must have one thread, and must have opened
 * whatever it needs from the host's /tmp. */
ridl_status sandbox_enter(void);

/* /dev/shm starts small, so that a RouDi which does commit its pools fails before it has used up
 * the host's memory. This lifts the limit, after which no touch of a page raises SIGBUS. */
ridl_status sandbox_lift_limit(void);

/* Creates or overwrites a file. */
ridl_status sandbox_write(const char *path, const void *bytes, size_t size);

#endif

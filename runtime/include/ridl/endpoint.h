/* What all endpoints have in common. `endpoint` is any publisher or subscriber, typed or not. */
#ifndef RIDL_ENDPOINT_H
#define RIDL_ENDPOINT_H

#include <ridl/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ridl_wait {
    RIDL_WAIT_DEFAULT, /* as RIDL_WAIT says */
    RIDL_WAIT_AUTO,    /* spin briefly while samples come close together, otherwise sleep */
    RIDL_WAIT_SLEEP,
    RIDL_WAIT_SPIN
} ridl_wait;

/* The broker's name for the channel, or "" for a consumer that has had no provider yet. The
 * endpoint owns it. It changes only in a later call of this, if the provider has changed. */
RIDL_API const char *ridl_channel(const void *endpoint);

/* Where the endpoint's samples lie now: "iceoryx" or "shm", or "" before it is linked. Static
 * storage. Thread-safe. */
RIDL_API const char *ridl_transport(const void *endpoint);

/* How many peers are linked now. Thread-safe; never blocks. */
RIDL_API size_t ridl_peer_count(const void *endpoint);

/* Blocks until at least `count` peers are linked, or gives RIDL_TIMEOUT. Thread-safe. */
RIDL_API ridl_status ridl_wait_for_peers(void *endpoint, size_t count, int64_t timeout);

/* Ends the endpoint's loans and held samples, and frees it. Its peers still get what it
 * published. No other thread may be using it. NULL is ignored. */
RIDL_API void ridl_close(void *endpoint);

#ifdef __cplusplus
}
#endif

#endif

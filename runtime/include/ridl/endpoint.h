/* What all endpoints have in common. `endpoint` is any publisher, subscriber, client or server,
 * typed or not. */
#ifndef RIDL_ENDPOINT_H
#define RIDL_ENDPOINT_H

#include <ridl/descriptor.h>
#include <ridl/node.h>

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names a call of a query or a goal of a command, at one end. Never 0, and never used again. */
typedef uint64_t ridl_call;

typedef struct ridl_peer_event {
    bool matched;  /* false: lost */
    bool observer; /* a tool that only looks on; see <ridl/observe.h> */
    char node[RIDL_NODE_NAME_SIZE];
    size_t count;    /* the peers that were linked just after it */
    uint64_t missed; /* earlier events that were dropped, since 1,024 were waiting */
} ridl_peer_event;

/* The broker's name for the channel, or "" for a consumer that named no provider and has had none.
 * The endpoint owns it. It changes only in a later call of this, if the provider has changed. */
RIDL_API const char *ridl_channel(const void *endpoint);

/* The transport that its newest samples are on; "" for a subscriber that has had no link. Static
 * storage. Thread-safe. */
RIDL_API const char *ridl_transport(const void *endpoint);

/* How many peers are linked now. An output stream's observers count, so that a provider which
 * publishes only on demand does so for them too. Thread-safe; never blocks. */
RIDL_API size_t ridl_peer_count(const void *endpoint);

/* Likewise, but without observers. */
RIDL_API size_t ridl_reader_count(const void *endpoint);

/* Blocks until at least `count` peers are linked, or gives RIDL_TIMEOUT. Thread-safe. */
RIDL_API ridl_status ridl_wait_for_peers(void *endpoint, size_t count, int64_t timeout);

/* The oldest news of a peer, or RIDL_TIMEOUT if there is none. What a lost peer sent may still be
 * waiting to be taken. Thread-safe; never blocks. See also ridl_on_peer. */
RIDL_API ridl_status ridl_next_peer_event(void *endpoint, ridl_peer_event *event);

/* The contract that it was opened with. Thread-safe. */
RIDL_API const ridl_contract *ridl_contract_of(const void *endpoint);

/* Ends the endpoint's loans and held samples, and frees it. Its peers still get what it
 * published. No other thread may be using it. NULL is ignored. */
RIDL_API void ridl_close(void *endpoint);

#ifdef __cplusplus
}
#endif

#endif

/* Streams, untyped. Generated headers wrap these calls with a contract's own types.
 *
 * An endpoint is used by one thread at a time, except where a call says otherwise. Different
 * endpoints may be used, opened and closed by different threads at once. In steady state loan,
 * publish, take and release allocate nothing, lock nothing, and enter the kernel only to sleep
 * or to wake a sleeper. In options, 0 and NULL mean the default. */
#ifndef RIDL_STREAM_H
#define RIDL_STREAM_H

#include <ridl/descriptor.h>
#include <ridl/endpoint.h>
#include <ridl/node.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ridl_publisher ridl_publisher;
typedef struct ridl_subscriber ridl_subscriber;

typedef struct ridl_publisher_options {
    const char *transport; /* instead of RIDL_TRANSPORT */
    ridl_wait wait;        /* how publish waits for a lossless reader */
    /* How far a reader may fall behind, up to 16,000. Default: 8 MiB of samples, but at least 8
     * and at most 1,024. */
    uint32_t depth;
    /* The newest samples that a late reader gets, up to 16,000. Default: the contract's @history.
     */
    uint32_t history;
    uint32_t max_loans; /* default 8, up to 1,024 */
    /* How long publish waits for a lossless reader; negative: not at all. Default: 1 s on an output
     * stream, and not at all on an input stream. */
    int64_t timeout;
    /* The most room that a loan may ask for. With max_readers, provide reserves all memory, and
     * the publisher never grows. */
    size_t max_size;
    uint32_t max_readers; /* default and most: 256 */
    uint32_t alignment;   /* of large sequences: a power of two from 64 (default) to 4,096 */
    bool lossless;        /* every reader but observers is, whatever it asked for */
} ridl_publisher_options;

typedef struct ridl_subscriber_options {
    const char *transport; /* instead of RIDL_TRANSPORT */
    ridl_wait wait;
    bool lossless; /* when its queue is full, the publisher waits; always so on an input stream */
    bool latest_only;   /* take gives the newest sample, and counts the others as lost */
    uint32_t depth;     /* this reader's queue, up to 16,000. Default: the publisher's */
    uint32_t max_holds; /* samples taken and not yet released; default 8, up to 1,024 */
    int64_t max_age; /* samples published longer ago than this are dropped, and counted as lost */
    bool observer;   /* for tools: see <ridl/observe.h> */
} ridl_subscriber_options;

typedef struct ridl_sample_info {
    uint64_t sequence;    /* 1 for a publisher's first sample; 0 if the message is not held */
    uint64_t lost;        /* samples missed between the previous take and this one */
    int64_t publish_time; /* on the clock of ridl_monotonic_ns */
    const char *sender;   /* the publisher's node; lives as long as the hold */
} ridl_sample_info;

/* Provides an output stream. Blocks until the broker has registered it, its memory exists and
 * the consumers that were waiting are admitted. The node owns the publisher. */
RIDL_API ridl_status ridl_provide_publisher(ridl_node *node, const ridl_contract *contract,
                                            const ridl_publisher_options *options,
                                            ridl_publisher **publisher);

/* Connects to the output stream of the node `provider`; NULL means the only one. Succeeds with no
 * provider, and attaches whenever one appears. With one there, blocks until it has admitted this
 * reader, 1 s at most. The node owns the subscriber. */
RIDL_API ridl_status ridl_connect_subscriber(ridl_node *node, const ridl_contract *contract,
                                             const char *provider,
                                             const ridl_subscriber_options *options,
                                             ridl_subscriber **subscriber);

/* Provides an input stream, which takes from all its consumers in turn. Blocks as
 * ridl_provide_publisher does. */
RIDL_API ridl_status ridl_provide_subscriber(ridl_node *node, const ridl_contract *contract,
                                             const ridl_subscriber_options *options,
                                             ridl_subscriber **subscriber);

/* Connects to the input stream of the node `provider`, which must be named. Succeeds and blocks as
 * ridl_connect_subscriber does. While no provider is linked, publish gives RIDL_NO_PROVIDER. */
RIDL_API ridl_status ridl_connect_publisher(ridl_node *node, const ridl_contract *contract,
                                            const char *provider,
                                            const ridl_publisher_options *options,
                                            ridl_publisher **publisher);

/* Lends a message with its type's defaults, and `room` bytes plus 1 KiB for its strings and
 * sequences. It is the caller's until publish or discard. Never waits for a reader to take or
 * release; blocks for memory when loans grow. */
RIDL_API ridl_status ridl_loan(ridl_publisher *publisher, size_t room, void **message);

/* Sends a loan. The loan ends here, whatever the result. Blocks only for a lossless reader, and
 * gives RIDL_FULL, with nothing sent, if that outlasts the publisher's timeout. */
RIDL_API ridl_status ridl_publish(ridl_publisher *publisher, void *message);

/* Ends a loan unsent. Never blocks. */
RIDL_API ridl_status ridl_discard(ridl_publisher *publisher, void *message);

/* Gives the next sample, which stays as it is until release, whoever dies. Blocks for up to
 * `timeout`. On an output stream it gives RIDL_PEER_LOST once, after a provider's last sample,
 * unless its successor is already linked; later takes wait for one. */
RIDL_API ridl_status ridl_take(ridl_subscriber *subscriber, int64_t timeout, const void **message);

/* Ends a hold. Never blocks. Any thread may call it, also while another takes. */
RIDL_API ridl_status ridl_release(ridl_subscriber *subscriber, const void *message);

/* About a held sample of any subscriber, typed or not. Any thread may call it. */
RIDL_API ridl_sample_info ridl_info(const void *subscriber, const void *message);

#ifdef __cplusplus
}
#endif

#endif

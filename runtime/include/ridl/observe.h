/* What tools use to look on. An observer is a subscriber with the option `observer`, made by
 * ridl_connect_subscriber for a contract of any kind, and read with ridl_take or ridl_on_sample.
 *
 * It sees an output stream's own samples. Of any other kind it sees copies of what the provider
 * handles, in the provider's order; the provider must then be named. ridl_info gives the node that
 * sent each, when it did, and how many were lost before it.
 *
 * Nothing ever waits for an observer. Its `depth` is granted as far as 32 MiB allow, or the
 * publisher's own depth, and its `max_holds` is 1 by default. It ignores RIDL_TRANSPORT and
 * RIDL_WAIT: it uses the provider's transport, and looks for samples every 2 ms or sooner, so
 * that the provider need not wake it. With the option `wait` it waits as other readers do. */
#ifndef RIDL_OBSERVE_H
#define RIDL_OBSERVE_H

#include <ridl/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ridl_event {
    RIDL_EVENT_SAMPLE,   /* of a stream */
    RIDL_EVENT_REQUEST,  /* or a goal */
    RIDL_EVENT_CANCEL,   /* the client asked for it */
    RIDL_EVENT_ACCEPTED, /* a goal was */
    RIDL_EVENT_PROGRESS,
    RIDL_EVENT_OUTCOME /* a call's last, with its response or result if it has one */
} ridl_event;

/* Its strings live as long as the hold. */
typedef struct ridl_observation {
    ridl_event event;
    ridl_role role;        /* of the message, or that it would have */
    const ridl_type *type; /* NULL: there is no message, and what was taken is only to release */
    size_t size;           /* of the message in memory, with its strings and sequences */
    ridl_call call;        /* the same for all of one call's events, as its provider knows it */
    const char *client;    /* the node that made the call; "" on a stream */
    ridl_status outcome;   /* RIDL_OK but for RIDL_EVENT_OUTCOME */
    const char *reason;    /* "" unless the outcome has one */
} ridl_observation;

/* About a held sample of any subscriber. Any thread may call it. Never blocks. */
RIDL_API ridl_status ridl_observed(const void *subscriber, const void *message,
                                   ridl_observation *observation);

#ifdef __cplusplus
}
#endif

#endif

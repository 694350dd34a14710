/* How queries and commands use lanes. Each sample begins with an envelope, and a message may
 * follow.
 *
 *   input lane    the client's, for life; lossless   REQUEST, CANCEL
 *   result lane   one for each link; lossless        ACCEPTED, OUTCOME
 *   output lane   one for each link; lossy           PROGRESS
 *
 * The server answers every request with one OUTCOME, even one that it drops, and the client counts
 * a call as in flight until then. So neither lossless lane is ever full, and neither end waits. */
#ifndef RIDL_RUNTIME_CALL_ENVELOPE_H
#define RIDL_RUNTIME_CALL_ENVELOPE_H

#include "runtime/node/outlet.h"
#include "transport/os/clock.h"

#include <ridl/reflect.h>

enum {
    MAX_CALLS = 256,
    /* Two samples for each call, and the cancels of calls that ended before they were read. */
    CALL_LANE_DEPTH = 3 * MAX_CALLS,
    CALL_LANE_MAX_DEPTH = 1000,
    CALL_LANE_FIRST_DEPTH = 8, /* more slots are made only when calls pile up */
    REASON_SIZE = 512,
    CALL_KINDS = 1 << RIDL_QUERY | 1 << RIDL_COMMAND,
};

enum envelope_kind {
    ENVELOPE_REQUEST = 1,
    ENVELOPE_CANCEL,
    ENVELOPE_ACCEPTED,
    ENVELOPE_PROGRESS,
    ENVELOPE_OUTCOME
};

struct request_envelope {
    ridl_call call;
    /* Both count from the sample's own time, which saves reading the clock twice. */
    int64_t timeout;    /* to be answered, or as a goal accepted */
    int64_t time_limit; /* for the outcome */
    /* The low bits of the provider's id. One that takes over the lane meanwhile must not run it. */
    uint32_t addressee;
    uint8_t kind;
    uint8_t waits_past_deadline;
};

struct reply_envelope {
    ridl_call call;
    uint32_t progress_count; /* the goal's so far, this one included */
    uint8_t kind;
    uint8_t outcome;
    uint8_t has_message;
    uint8_t has_reason; /* text follows instead, ended by a zero within REASON_SIZE */
};

_Static_assert(sizeof(struct request_envelope) == 32 && sizeof(struct reply_envelope) == 16,
               "a new layout needs a new PROTOCOL_VERSION");
_Static_assert(REASON_SIZE <= (int)MESSAGE_FREE_ROOM, "a reason fits in any loan");

/* As endpoint_ops has it. */
ridl_status envelope_verify(const ridl_type *type, ridl_role role, const void *sample, size_t size);

static inline const void *message_after(const void *envelope, size_t envelope_size)
{
    return (const char *)envelope + envelope_size + sizeof(struct message_prefix);
}

static inline struct lane_config call_lane_config(uint32_t max_loans, uint32_t max_readers)
{
    return (struct lane_config){.depth = CALL_LANE_FIRST_DEPTH,
                                .max_depth = CALL_LANE_MAX_DEPTH,
                                .max_loans = max_loans,
                                .max_readers = max_readers};
}

static inline bool is_interruptible(const ridl_contract *contract)
{
    return contract->kind == RIDL_COMMAND && ridl_find_annotation(contract, "interruptible");
}

#endif

/* A lane that is written, and the messages on loan from it. For one thread at a time. */
#ifndef RIDL_RUNTIME_NODE_OUTLET_H
#define RIDL_RUNTIME_NODE_OUTLET_H

#include "runtime/message/frames.h"
#include "runtime/message/message.h"
#include "runtime/node/endpoint.h"

enum {
    OUTLET_DEFAULT_LOANS = 8,
    OUTLET_MAX_LOANS = 1024
};

struct outlet_loan {
    void *message;
    void *token;
};

struct outlet {
    struct lane_writer *writer;
    struct message_mould mould;
    struct frame_rules frames;
    size_t envelope;
    size_t max_room;
    uint32_t loan_count, max_loans;
    struct outlet_loan *loans;
    /* While loans keep to one room, the next is begun after each send, when nobody waits for it. */
    struct outlet_loan ready;
    size_t last_room;
    bool room_repeats;
    bool may_be_voided; /* its writer has loans_are_void */
};

/* A message that is no longer the user's, and is yet to be published or discarded. */
struct sealed {
    void *token;
    size_t size;
    void *envelope;
};

struct outlet_shape {
    ridl_role role; /* if the contract lacks it, messages are empty */
    uint32_t alignment;
    uint32_t envelope; /* bytes before each message, for its sender to fill in; a multiple of 16 */
    const struct transport *transport; /* NULL: the endpoint's */
};

/* `config.max_size` is here the most room that a loan may ask for. Fills in the host and channel,
 * and opens the lane. May block. outlet_close follows even a failure.
 */
ridl_status outlet_open(struct outlet *outlet, const struct endpoint *endpoint,
                        struct outlet_shape shape, struct lane_config config);
void outlet_close(struct outlet *outlet);

ridl_status outlet_loan(struct outlet *outlet, size_t room, void **message);

/* Ends a loan. If the message is incomplete this fails, and discards it. */
ridl_status outlet_seal(struct outlet *outlet, void *message, struct sealed *sealed);

/* An envelope with no message, and MESSAGE_FREE_ROOM bytes behind it. Not counted as a loan. */
ridl_status outlet_loan_envelope(struct outlet *outlet, struct sealed *sealed);

/* Never waits. RIDL_FULL, with no sentence: it may be tried again, or dropped. */
ridl_status outlet_try_send(struct outlet *outlet, const struct sealed *sealed);
void outlet_drop(struct outlet *outlet, const struct sealed *sealed);

/* Never waits. The sample is discarded if it fails. */
ridl_status outlet_send(struct outlet *outlet, const struct sealed *sealed);

ridl_status outlet_discard(struct outlet *outlet, void *message);

/* As ridl_pin_loan and ridl_unpin. */
ridl_status outlet_pin(struct outlet *outlet, size_t room, bool may_change, void **message,
                       void **token);
void outlet_unpin(struct outlet *outlet, void *token);

#endif

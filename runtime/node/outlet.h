/* A lane that is written, and the messages on loan from it. For one thread at a time. */
#ifndef RIDL_RUNTIME_NODE_OUTLET_H
#define RIDL_RUNTIME_NODE_OUTLET_H

#include "runtime/message/message.h"
#include "runtime/node/endpoint.h"

enum {
    OUTLET_DEFAULT_LOANS = 8,
    OUTLET_MAX_LOANS = 1024
};

struct outlet {
    struct lane_writer *writer;
    struct message_mould mould;
    size_t max_room;
    uint32_t loan_count, max_loans;
    struct outlet_loan {
        void *message;
        void *token;
    } * loans;
};

/* A message that is no longer the user's, and is yet to be published or discarded. */
struct sealed {
    void *token;
    size_t size;
};

/* `config.max_size` is here the most room that a loan may ask for. Fills in the host, and opens
 * the lane with the endpoint's transport. May block. outlet_close follows even a failure. */
ridl_status outlet_open(struct outlet *outlet, const struct endpoint *endpoint,
                        const ridl_type *type, uint32_t alignment, struct lane_config config);
void outlet_close(struct outlet *outlet);

ridl_status outlet_loan(struct outlet *outlet, size_t room, void **message);

/* Ends a loan. If the message is incomplete this fails, and discards it. */
ridl_status outlet_seal(struct outlet *outlet, void *message, struct sealed *sealed);

ridl_status outlet_discard(struct outlet *outlet, void *message);

#endif

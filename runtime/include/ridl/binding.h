/* For bindings of languages that collect garbage, whose views of a message may outlive the call,
 * the loan or the endpoint that they came from. See also a server's option `max_holds`.
 *
 * Unless a call says otherwise, it is made by the thread that is using the endpoint. */
#ifndef RIDL_BINDING_H
#define RIDL_BINDING_H

#include <ridl/cdr.h>
#include <ridl/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* To its peers and the broker the endpoint is closed, but its holds, loans and pins stay as they
 * are. It has no callbacks. From here on the caller may only end those, ask ridl_info, and call
 * ridl_close, which must come before the node's. Blocks as ridl_close does. */
RIDL_API void ridl_retire(void *endpoint);

typedef struct ridl_pin {
    void *lane, *token; /* the library's */
} ridl_pin;

/* Keeps a loan's memory as it is after the loan has ended, until ridl_unpin or ridl_close. The
 * caller goes on to send or discard `*loan`. That is now a copy if the memory `may_change`, or if
 * the transport cannot keep what it has sent. `room` is the loan's. `call` is 0 except on a server,
 * where its request must be held for as long as the pin. */
RIDL_API ridl_status ridl_pin_loan(void *endpoint, ridl_call call, size_t room, bool may_change,
                                   void **loan, ridl_pin *pin);
/* On a server both are thread-safe. */
RIDL_API void ridl_unpin(void *endpoint, ridl_pin pin);

typedef struct ridl_sending {
    void *token; /* all are the library's */
    size_t size;
    int64_t deadline;
} ridl_sending;

/* ridl_publish, for a caller that handles signals while it waits. The first call never blocks, and
 * the second for up to `slice`. After RIDL_TIMEOUT from either, the sample is still to be sent, and
 * counts among the loans: continue, abandon it, or close the publisher. */
RIDL_API ridl_status ridl_begin_publish(ridl_publisher *publisher, void *message,
                                        ridl_sending *sending);
RIDL_API ridl_status ridl_continue_publish(ridl_publisher *publisher, const ridl_sending *sending,
                                           int64_t slice);
RIDL_API void ridl_abandon_publish(ridl_publisher *publisher, const ridl_sending *sending);

/* For an event loop that takes from the endpoint itself, with no callback. After this call, take
 * with no timeout until nothing is left. Then `*fd` becomes readable, or the time `*due` comes,
 * when there may be more or the peers have changed. The endpoint owns the descriptor; do not read
 * it. Never blocks. */
RIDL_API ridl_status ridl_arm(void *endpoint, int *fd, int64_t *due);

/* The bytes that a whole loaned, taken or cloned message is read from. They begin at `*start`, a
 * little before the message. Thread-safe. */
RIDL_API size_t ridl_message_span(const void *message, const void **start);

/* ridl_cdr_encode for a message that lies within `message`, and is of the codec's type. */
RIDL_API ridl_status ridl_cdr_encode_part(const ridl_codec *codec, const void *message,
                                          const void *part, void *buffer, size_t capacity,
                                          size_t *size);

/* Constant `index` of a type that was loaded or parsed, not generated: a single field, whose
 * default is the value. False past the last. Thread-safe. */
RIDL_API bool ridl_loaded_constant(const ridl_type *type, size_t index, ridl_field *constant);

#ifdef __cplusplus
}
#endif

#endif

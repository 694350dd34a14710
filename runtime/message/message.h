/* How a message lies in memory, and how a loan of one begins and ends.
 *
 *   | prefix | struct | strings and sequences ->      <- blocks | builder |
 *            ^ message                      ^ size              ^ capacity
 *
 * The prefix and the first `size` bytes are the whole message, and read the same at any address
 * that is equal modulo 64. The blocks and the builder matter only during the loan. */
#ifndef RIDL_RUNTIME_MESSAGE_MESSAGE_H
#define RIDL_RUNTIME_MESSAGE_MESSAGE_H

#include <ridl/descriptor.h>
#include <ridl/message.h>

enum {
    MESSAGE_MAX_ROOM = 1 << 30,
    MESSAGE_FREE_ROOM = 1024,
    MESSAGE_BULK_ALIGNMENT = 64,
    MOULD_TABLED_BYTES = 512,
};

struct message_prefix {
    uint32_t size;
    uint32_t capacity; /* 0 unless it is on loan */
    uint64_t tag;      /* last: <ridl/message.h> looks for it just before the message */
};

static inline const struct message_prefix *message_prefix(const void *message)
{
    return (const struct message_prefix *)message - 1;
}

/* What one writer needs to begin messages of one type. For one thread at a time, though
 * any may build its messages. It stays in place while they are on loan. */
struct message_mould {
    const ridl_type *type;
    void *image;       /* the struct, with the defaults of its numbers */
    uint32_t overhead; /* the capacity of a loan with no room */
    uint32_t alignment;
    uint64_t last_tag;
    /* The field of each handle near the start of the struct, by offset / RIDL_HANDLE_ALIGNMENT. */
    const ridl_field *handle_fields[MOULD_TABLED_BYTES / RIDL_HANDLE_ALIGNMENT];
};

/* `extra` is room in every loan for what the library itself may add. */
ridl_status mould_open(struct message_mould *mould, const ridl_type *type, uint32_t alignment,
                       size_t extra);
void mould_close(struct message_mould *mould);

/* The bytes that a loan takes, from its prefix to its builder. */
size_t mould_loan_size(const struct message_mould *mould, size_t room);

/* `memory` is 16-byte aligned, and of mould_loan_size. Gives the message. */
void *message_begin(struct message_mould *mould, void *memory, size_t room);

/* Ends what the caller knows to be a loan. Fails if building did. `size` counts from the prefix. */
ridl_status message_seal(void *message, size_t *size);

/* Makes one loan the same as another of its type, even if building that has failed. */
void message_copy_loan(void *loan, void *original);

/* Ends the loan of a message that will not be sent. */
void message_cancel(void *message);

#endif

/* The samples that are published between a reader's admission and its subscribing. They lie one
 * after another in a file, which outlives the writer. The block says where. */
#ifndef RIDL_TRANSPORT_ICEORYX_PORTS_COPIES_H
#define RIDL_TRANSPORT_ICEORYX_PORTS_COPIES_H

#include "transport/iceoryx_ports/layout.h"

struct copies {
    int fd;
    uint64_t end; /* the writer's */
};

ridl_status copies_create(struct copies *copies);

/* Adds the next sample, and frees all but the last `depth`. With no memory for it, the reader is
 * told of a loss. */
void copies_add(struct copies *copies, struct ports_block *block,
                const struct ports_payload *payload, size_t size, uint64_t large_number,
                uint32_t depth);

/* For a sequence below copies_end. NULL: it is lost. */
struct ports_payload *copies_read(const struct copies *copies, const struct ports_block *block,
                                  uint64_t sequence, uint64_t *large_number);

/* On the heap, as copies_read's are. NULL: there is no memory. */
struct ports_payload *copy_make(const struct ports_payload *payload, size_t size);

/* NULL is ignored. */
void copy_free(struct ports_payload *copy);

#endif

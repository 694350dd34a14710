/* Observes a domain's channels, and appends their samples to a bag in the order of publishing.
 * It is used by one thread at a time. A failure leaves its reason in bag_last_error. */
#ifndef RIDL_TOOLS_BAG_RECORDER_H
#define RIDL_TOOLS_BAG_RECORDER_H

#include "tools/bag/writer.h"

#include <ridl/discovery.h>

typedef struct bag_recorder bag_recorder;

typedef struct bag_recorder_options {
    bool (*wants)(const ridl_provider *provider, void *user); /* NULL: all */
    /* Told of each new channel. `trouble` is NULL, or why it is not being recorded. */
    void (*tell)(const ridl_provider *provider, const char *trouble, void *user);
    void *user;
} bag_recorder_options;

typedef struct bag_progress {
    uint64_t message_count, bytes, lost;
} bag_progress;

/* Blocks until it observes the providers that are there. The node and the writer must outlive it.
 */
ridl_status bag_recorder_open(ridl_node *node, bag_writer *writer,
                              const bag_recorder_options *options, bag_recorder **opened);

/* Takes up new providers, and appends what has been published so far. If that was little, it sleeps
 * for a millisecond first. While the writer is full, samples wait in their queues, and those that
 * fall out are stored as lost. A failure is final. */
ridl_status bag_recorder_step(bag_recorder *recorder);

/* Appends what has been published so far, however long the disk takes. */
ridl_status bag_recorder_drain(bag_recorder *recorder);

bag_progress bag_recorder_progress(const bag_recorder *recorder);

/* NULL is ignored. */
void bag_recorder_close(bag_recorder *recorder);

#endif

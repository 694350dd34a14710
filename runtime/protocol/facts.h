/* A survey's answers are files of facts: one from the broker, and one from each node that it asked.
 */
#ifndef RIDL_RUNTIME_PROTOCOL_FACTS_H
#define RIDL_RUNTIME_PROTOCOL_FACTS_H

#include "runtime/protocol/message.h"

#include <ridl/inspect.h>

enum fact_kind {
    /* The broker's. */
    FACT_NODE,
    FACT_ENTRY,
    /* A node's. */
    FACT_ENDPOINT,
    FACT_LINK
};

/* What a kind does not name is zero. */
struct fact {
    uint32_t kind;
    uint32_t status;   /* entry, endpoint: a consumer's, with `reason` */
    uint64_t node;     /* node, entry: the broker's number for it */
    uint64_t id;       /* the endpoint's */
    uint64_t peer;     /* entry, link */
    uint64_t place;    /* node, entry: the asker's own, for where it put the report */
    int32_t pid;       /* node */
    uint32_t presence; /* node: RIDL_ANSWERED if it was asked */
    uint32_t contract_kind, major_version, minor_version; /* entry */
    uint8_t provides, observes;                           /* entry */
    uint8_t lossless;                                     /* link */
    int64_t sequence;                    /* endpoint: samples handled; link: the last one taken */
    int64_t bytes, memory;               /* endpoint */
    int64_t latency, lag, lost, held;    /* link; or RIDL_UNKNOWN */
    char name[NODE_NAME_SIZE];           /* node; entry: the provider wanted */
    char contract[CONTRACT_ID_SIZE];     /* entry */
    char channel[CHANNEL_NAME_SIZE];     /* entry */
    char transport[TRANSPORT_NAME_SIZE]; /* entry: asked for; link: in use */
    char reason[ERROR_TEXT_SIZE];        /* also a link's, for falling back */
};
_Static_assert(sizeof(struct fact) == 1368, "a new layout needs a new PROTOCOL_VERSION");

/* A file is -1 from its first failure on, which leaves a sentence. */
int facts_open(void);
void facts_add(int *file, const struct fact *fact);

/* Appends a file's facts, checked, to an array that the caller frees. */
ridl_status facts_read(int file, struct fact **facts, size_t *count);

#endif

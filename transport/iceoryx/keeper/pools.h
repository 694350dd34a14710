/* iceoryx's pools: the file that describes them, and what RouDi made of it. */
#ifndef RIDL_KEEPER_POOLS_H
#define RIDL_KEEPER_POOLS_H

#include <ridl/status.h>

#include <stdbool.h>
#include <stddef.h>

enum {
    POOLS_MAX = 32 /* as in iceoryx */
};

struct pool {
    uint64_t start;      /* in the segment */
    uint32_t chunk_size; /* with iceoryx's header */
    uint32_t size;       /* as in the file; a loan of this size comes from this pool */
    uint32_t count;
    uint32_t loaned;
};

struct pools {
    size_t count;
    struct pool pool[POOLS_MAX]; /* smallest first */
};

/* The TOML that RIDL_POOLS names, or the default. It stays valid. */
ridl_status pools_read_file(const char **text, size_t *size);

/* For messages: "the default pools", or the variable and its value. */
const char *pools_origin(void);

/* Fills in the counts, once the pools' starts and sizes are known. */
ridl_status pools_count_chunks(struct pools *pools, uint64_t segment_size);

/* The longest region that fits in a chunk, wherever that chunk lies. */
uint64_t pool_capacity(const struct pool *pool);

/* The smallest pool that fits `length` and has a chunk left; otherwise RIDL_LIMIT. */
ridl_status pools_choose(struct pools *pools, uint64_t length, bool is_snug, struct pool **chosen);

#endif

#include "transport/iceoryx/keeper/pools.h"

#include "transport/iceoryx/keeper/embedded.h"
#include "transport/os/error.h"
#include "transport/region.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    FILE_SIZE_MAX = 64 * 1024,
    CHUNK_ALIGNMENT = 8,
    LISTING_SIZE = 400,
};

EMBED_FILE(default_pools, DEFAULT_POOLS_FILE);

static const char *file_path(void)
{
    const char *path = getenv("RIDL_POOLS");
    return path && path[0] ? path : NULL;
}

const char *pools_origin(void)
{
    static char origin[200];
    if (!file_path())
        return "the default pools";
    if (!origin[0])
        snprintf(origin, sizeof origin, "the pools of RIDL_POOLS=%s", file_path());
    return origin;
}

static ridl_status read_whole(int fd, const char **text, size_t *size)
{
    static char bytes[FILE_SIZE_MAX];
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > FILE_SIZE_MAX)
        return fail(RIDL_INVALID, "cannot read %s: not a regular file of at most %d KiB",
                    pools_origin(), FILE_SIZE_MAX / 1024);
    ssize_t length = read(fd, bytes, sizeof bytes);
    if (length < 0)
        return fail_errno("cannot read %s", pools_origin());
    size_t mark = strlen(BYTE_ORDER_MARK); /* which RouDi would take for a key */
    size_t skipped = memcmp(bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    *text = bytes + skipped;
    *size = (size_t)length - skipped;
    return RIDL_OK;
}

ridl_status pools_read_file(const char **text, size_t *size)
{
    const char *path = file_path();
    if (!path) {
        *text = default_pools;
        *size = default_pools_size;
        return RIDL_OK;
    }
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno("cannot read %s", pools_origin());
    ridl_status status = read_whole(fd, text, size);
    close(fd);
    return status;
}

ridl_status pools_count_chunks(struct pools *pools, uint64_t segment_size)
{
    uint64_t end = segment_size;
    for (size_t i = pools->count; i-- > 0; end = pools->pool[i].start) {
        struct pool *pool = &pools->pool[i];
        /* iceoryx computes a chunk's place in 32 bits, so such a pool's chunks would overlap. */
        if (end - pool->start > UINT32_MAX)
            return fail(RIDL_INVALID,
                        "cannot use %s: the pool of size %" PRIu32
                        " takes 4 GiB or more, which iceoryx cannot address",
                        pools_origin(), pool->size);
        pool->count = (uint32_t)((end - pool->start) / pool->chunk_size);
    }
    return RIDL_OK;
}

uint64_t pool_capacity(const struct pool *pool)
{
    const uint32_t worst_padding = REGION_ALIGNMENT - CHUNK_ALIGNMENT;
    uint32_t room = pool->size > worst_padding ? pool->size - worst_padding : 0;
    return room - room % REGION_ALIGNMENT;
}

static ridl_status exhausted(const struct pools *pools, uint64_t length)
{
    char listing[LISTING_SIZE] = "";
    size_t used = 0;
    for (size_t i = pools->count; i-- > 0 && used < sizeof listing;) {
        const struct pool *pool = &pools->pool[i];
        used += (size_t)snprintf(
            listing + used, sizeof listing - used, "%s%" PRIu32 " of %" PRIu32 " x %" PRIu64 " KiB",
            used ? ", " : "", pool->count - pool->loaned, pool->count, pool_capacity(pool) / 1024);
    }
    return fail(RIDL_LIMIT,
                "iceoryx has no free chunk for %" PRIu64 " bytes in %s (free: %s); "
                "give RIDL_POOLS a file with more or larger chunks",
                length, pools_origin(), listing);
}

ridl_status pools_choose(struct pools *pools, uint64_t length, bool is_snug, struct pool **chosen)
{
    for (struct pool *pool = pools->pool; pool < pools->pool + pools->count; pool++) {
        if (is_snug && pool_capacity(pool) > length + length / 4)
            break;
        if (pool_capacity(pool) >= length && pool->loaned < pool->count) {
            *chosen = pool;
            return RIDL_OK;
        }
    }
    return exhausted(pools, length);
}

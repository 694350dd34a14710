#include "transport/iceoryx_ports/copies.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

ridl_status copies_create(struct copies *copies)
{
    fd_begin();
    *copies = (struct copies){.fd = fd_end(memfd_create("ridl:copies", MFD_CLOEXEC))};
    return copies->fd >= 0 ? RIDL_OK : fail_errno("cannot make a memfd");
}

/* A copy keeps its place within a page, and so whatever alignment its parts have. */
static size_t lead_of(uint64_t address)
{
    return address % REGION_ALIGNMENT;
}

static struct ports_payload *allocate(uint64_t address, size_t size)
{
    size_t lead = lead_of(address);
    char *pages = aligned_alloc(REGION_ALIGNMENT, roundup(lead + size, (size_t)REGION_ALIGNMENT));
    return pages ? (void *)(pages + lead) : NULL;
}

void copies_add(struct copies *copies, struct ports_block *block,
                const struct ports_payload *payload, size_t size, uint64_t large_number,
                uint32_t depth)
{
    size_t lead = lead_of((uintptr_t)payload);
    const struct region region = {.fd = copies->fd,
                                  .offset = copies->end,
                                  .length = roundup(lead + size, (size_t)REGION_ALIGNMENT)};
    bool is_written =
        region_commit(&region) == RIDL_OK &&
        pwrite(region.fd, payload, size, (off_t)(region.offset + lead)) == (off_t)size;
    copies->end += region.length;

    uint64_t end = payload->sequence + 1;
    struct ports_copy *copy = &block->copies[payload->sequence % PORTS_COPY_PLACES];
    copy->offset = region.offset + lead;
    copy->size = is_written ? size : 0;
    copy->large_number = large_number;
    block->copies_end = end;
    if (end - block->copies_first > depth) {
        block->copies_first = end - depth; /* before the hole, for copies_read's last look */
        uint64_t kept = block->copies[(end - depth) % PORTS_COPY_PLACES].offset;
        fallocate(copies->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  (off_t)(kept - lead_of(kept)));
    }
}

struct ports_payload *copies_read(const struct copies *copies, const struct ports_block *block,
                                  uint64_t sequence, uint64_t *large_number)
{
    const struct ports_copy *copy = &block->copies[sequence % PORTS_COPY_PLACES];
    uint64_t offset = copy->offset, size = copy->size;
    *large_number = copy->large_number;
    if (size < sizeof(struct ports_payload) ||
        size > sizeof(struct ports_payload) + LANE_MAX_SAMPLE || offset % PORTS_PAYLOAD_ALIGNMENT)
        return NULL;
    struct ports_payload *payload = allocate(offset, size);
    if (payload && pread(copies->fd, payload, size, (off_t)offset) == (off_t)size &&
        block->copies_first <= sequence && payload->sequence == sequence)
        return payload;
    copy_free(payload);
    return NULL;
}

struct ports_payload *copy_make(const struct ports_payload *payload, size_t size)
{
    struct ports_payload *copy = allocate((uintptr_t)payload, size);
    return copy ? memcpy(copy, payload, size) : NULL;
}

void copy_free(struct ports_payload *copy)
{
    if (copy)
        free((char *)copy - lead_of((uintptr_t)copy));
}

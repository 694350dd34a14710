#include "transport/ring/memory.h"

#include "transport/iceoryx/source.h"
#include "transport/os/clock.h"
#include "transport/os/error.h"
#include "transport/os/fd.h"
#include "transport/shm/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

/* A source that hangs costs most of a second, so it is not asked again at once. */
#define SHUN_TIME RIDL_MS(10000)

static ridl_status private_region(struct transport_host *host, const char *channel, uint64_t length,
                                  struct region *region)
{
    (void)host, (void)channel;
    *region = (struct region){.fd = -1, .lease = -1, .length = length};
    return RIDL_OK;
}

static ridl_status map_private(const struct region *region, void **memory)
{
    void *start = mmap(NULL, region->length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (start == MAP_FAILED)
        return fail_errno("cannot map %" PRIu64 " bytes of memory", region->length);
    *memory = start;
    return RIDL_OK;
}

static const struct {
    const char *name;
    region_source *create, *create_snug;
} sources_table[RING_SOURCE_COUNT] = {
    [RING_ICEORYX] = {"iceoryx", iceoryx_region, iceoryx_snug_region},
    [RING_SHM] = {"shm", shm_region, shm_region},
    [RING_PRIVATE] = {"socket", private_region, private_region},
};

const char *ring_source_name(enum ring_source source)
{
    return sources_table[source].name;
}

static ridl_status map_new(struct ring_memory *memory, enum ring_source source)
{
    memory->source = source;
    ridl_status status = source == RING_PRIVATE ? map_private(&memory->region, &memory->start)
                                                : region_map(&memory->region, true, &memory->start);
    if (status != RIDL_OK)
        region_close(&memory->region);
    return status;
}

static ridl_status create_from(struct ring_supply *supply, enum ring_source source, size_t unit,
                               uint32_t *count, uint32_t fewest, struct ring_memory *memory)
{
    uint32_t units = *count;
    ridl_status status;
    for (;;) {
        status = sources_table[source].create(supply->host, supply->channel, (uint64_t)unit * units,
                                              &memory->region);
        if (status != RIDL_LIMIT || units <= fewest)
            break;
        units = units / 2 > fewest ? units / 2 : fewest;
    }
    if (status == RIDL_UNAVAILABLE)
        supply->shunned_until[source] = deadline_after(SHUN_TIME);
    if (status == RIDL_OK)
        status = map_new(memory, source);
    if (status == RIDL_OK)
        *count = units;
    return status;
}

ridl_status ring_memory_create_spare(const struct ring_supply *supply, enum ring_source source,
                                     size_t length, struct ring_memory *memory)
{
    ridl_status status =
        sources_table[source].create_snug(supply->host, supply->channel, length, &memory->region);
    return status == RIDL_OK ? map_new(memory, source) : status;
}

ridl_status ring_memory_create(struct ring_supply *supply, size_t unit, uint32_t *count,
                               uint32_t fewest, struct ring_memory *memory)
{
    memory->start = NULL;
    enum ring_source source = supply->sources.first;
    for (; source < supply->sources.last; source++) {
        if (clock_now() < supply->shunned_until[source])
            continue;
        if (create_from(supply, source, unit, count, fewest, memory) == RIDL_OK)
            return RIDL_OK;
        snprintf(supply->excuse.text, sizeof supply->excuse.text, "auto fell back from %s: %s",
                 ring_source_name(source), ridl_last_error());
    }
    return create_from(supply, source, unit, count, fewest, memory);
}

ridl_status ring_note_send(const struct lane_peer *peer, enum ring_note_kind kind,
                           struct ring_note body, const struct ring_memory *memory, int last_fd)
{
    struct packet_fds fds = {0};
    body.version = RING_VERSION;
    if (memory) {
        body.source = memory->source;
        body.offset = memory->region.offset;
        body.length = memory->region.length;
        fds.fd[fds.count++] = memory->region.fd;
        if (memory->region.lease >= 0)
            fds.fd[fds.count++] = memory->region.lease;
    }
    if (last_fd >= 0)
        fds.fd[fds.count++] = last_fd;
    return lane_note_send(peer, kind, &body, sizeof body, &fds);
}

ridl_status ring_memory_accept(const struct ring_note *body, struct packet_fds *fds,
                               struct ring_sources sources, struct ring_memory *memory)
{
    memory->start = NULL;
    if (body->source >= RING_SOURCE_COUNT)
        return fail(RIDL_INVALID, "the writer's memory is from an unknown source");
    if (body->source < sources.first || body->source > sources.last)
        return fail(RIDL_MISMATCH,
                    "the reader asks for the transport '%s', but the writer uses '%s'",
                    ring_source_name(sources.first), ring_source_name(body->source));

    memory->source = body->source;
    memory->region = (struct region){.fd = packet_fds_take(fds, 0),
                                     .lease = packet_fds_take(fds, 1),
                                     .offset = body->offset,
                                     .length = body->length};
    ridl_status status = region_map(&memory->region, false, &memory->start);
    fd_close(&memory->region.fd);
    if (status != RIDL_OK)
        region_close(&memory->region);
    return status;
}

void ring_memory_close(struct ring_memory *memory)
{
    if (!memory->start)
        return;
    region_unmap(&memory->region, memory->start);
    region_close(&memory->region);
    memory->start = NULL;
}

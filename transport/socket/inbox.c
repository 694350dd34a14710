#include "transport/socket/inbox.h"

#include "transport/os/cpu.h"
#include "transport/os/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

enum {
    SPARE_BUDGET = 16 << 20 /* past it, one spare of each size is still kept */
};

/* Of the least power of two that is above `value`, which is not 0. */
static unsigned order_of(size_t value)
{
    return 64 - (unsigned)__builtin_clzll(value);
}

void inbox_open(struct inbox *inbox, uint64_t first, bool lossless)
{
    memset(inbox, 0, offsetof(struct inbox, staging));
    inbox->lossless = lossless;
    inbox->head = inbox->received = first;
}

static void free_all(struct parcel *list)
{
    struct parcel *parcel, *next;
    LL_FOREACH_SAFE (list, parcel, next)
        free(parcel);
}

void inbox_close(struct inbox *inbox)
{
    free(inbox->arriving);
    free_all(inbox->queue);
    for (size_t order = 0; order < INBOX_ORDERS; order++)
        free_all(inbox->spares[order]);
}

void inbox_recycle(struct inbox *inbox, struct parcel *parcel)
{
    if (!parcel)
        return;
    if (inbox->spares[parcel->order] && inbox->spare_bytes >= SPARE_BUDGET) {
        free(parcel);
        return;
    }
    inbox->spare_bytes += (size_t)1 << parcel->order;
    LL_PREPEND(inbox->spares[parcel->order], parcel);
}

static struct parcel *parcel_for(struct inbox *inbox, const struct frame_header *header)
{
    size_t alignment = header->size >= WIRE_PAGE ? WIRE_PAGE : CACHE_LINE;
    unsigned order = order_of(sizeof(struct parcel) + alignment + header->size);
    struct parcel *parcel = inbox->spares[order];
    if (parcel) {
        inbox->spares[order] = parcel->next;
        inbox->spare_bytes -= (size_t)1 << order;
    } else if (!(parcel = malloc((size_t)1 << order))) {
        return NULL;
    }
    unsigned char *room = (unsigned char *)(parcel + 1);
    size_t padding = (header->page_offset - (uintptr_t)room) % alignment;
    *parcel = (struct parcel){.header = *header, .sample = room + padding, .order = order};
    return parcel;
}

static const char *fault_of(const struct inbox *inbox, const struct frame_header *header)
{
    if (header->sequence < inbox->received || header->sequence >= WIRE_END)
        return "is out of order";
    if (header->time < 0)
        return "has a negative time";
    if (header->size > LANE_MAX_SAMPLE)
        return "is larger than any sample";
    if (header->depth == 0 || header->depth > LANE_MAX_DEPTH)
        return "has an impossible depth";
    if (header->page_offset % CACHE_LINE != LANE_SAMPLE_OFFSET)
        return "is misaligned";
    if (inbox->queued[order_of(header->depth)] > LANE_MAX_DEPTH)
        return "is one more than the reader has room for";
    return NULL;
}

static ridl_status begin_frame(struct inbox *inbox, const unsigned char *bytes)
{
    struct frame_header header;
    memcpy(&header, bytes, sizeof header);
    const char *fault = fault_of(inbox, &header);
    if (fault)
        return fail(RIDL_INVALID, "the writer sent a frame that %s", fault);
    inbox->head = MAX(inbox->head, header.sequence + 1);
    inbox->arrived = 0;
    inbox->arriving = parcel_for(inbox, &header);
    return inbox->arriving ? RIDL_OK
                           : fail_errno("cannot receive a sample of %u bytes", header.size);
}

static struct parcel *unqueue(struct inbox *inbox, struct parcel *parcel)
{
    DL_DELETE(inbox->queue, parcel);
    inbox->queued[order_of(parcel->header.depth)]--;
    return parcel;
}

static void end_frame(struct inbox *inbox)
{
    struct parcel *parcel = inbox->arriving;
    uint16_t depth = parcel->header.depth;
    unsigned order = order_of(depth);
    inbox->arriving = NULL;
    inbox->received = parcel->header.sequence + 1;
    inbox->depths_differ |= inbox->last_depth && inbox->last_depth != depth;
    inbox->last_depth = depth;
    DL_APPEND(inbox->queue, parcel);
    if (++inbox->queued[order] <= depth || inbox->lossless)
        return;
    struct parcel *oldest = inbox->queue;
    while (oldest->next && order_of(oldest->header.depth) != order)
        oldest = oldest->next;
    inbox_recycle(inbox, unqueue(inbox, oldest));
}

static size_t lacking(const struct inbox *inbox)
{
    return inbox->arriving ? inbox->arriving->header.size - inbox->arrived : 0;
}

void inbox_space(struct inbox *inbox, struct iovec parts[2])
{
    unsigned char *rest = inbox->arriving ? inbox->arriving->sample + inbox->arrived : NULL;
    parts[0] = (struct iovec){rest, lacking(inbox)};
    parts[1] = (struct iovec){inbox->staging + inbox->staged, INBOX_STAGING - inbox->staged};
}

ridl_status inbox_fill(struct inbox *inbox, size_t count)
{
    size_t in_place = MIN(count, lacking(inbox));
    inbox->arrived += in_place;
    const unsigned char *next = inbox->staging;
    size_t left = inbox->staged + count - in_place;
    for (;;) {
        if (inbox->arriving) {
            size_t part = MIN(left, lacking(inbox));
            memcpy(inbox->arriving->sample + inbox->arrived, next, part);
            inbox->arrived += part;
            next += part;
            left -= part;
            if (lacking(inbox))
                break;
            end_frame(inbox);
        }
        if (left < sizeof(struct frame_header))
            break;
        ridl_status status = begin_frame(inbox, next);
        if (status != RIDL_OK)
            return status;
        next += sizeof(struct frame_header);
        left -= sizeof(struct frame_header);
    }
    memmove(inbox->staging, next, left);
    inbox->staged = left;
    return RIDL_OK;
}

/* The head is fixed for the length of one wait, or a fast writer could make it endless. */
static bool is_catching_up(struct inbox *inbox)
{
    uint64_t head = inbox->awaited ? inbox->awaited : inbox->head;
    while (inbox->queue && inbox->received < head &&
           inbox->queue->header.sequence + inbox->queue->header.depth < head) {
        inbox->awaited = head;
        /* Among mixed sizes, only what arrives can tell whether this one is past its depth. */
        if (inbox->depths_differ || !inbox->queue->next)
            return true;
        inbox_recycle(inbox, unqueue(inbox, inbox->queue));
    }
    inbox->awaited = 0;
    return false;
}

struct parcel *inbox_take(struct inbox *inbox, bool more_may_come)
{
    if (inbox->queue && more_may_come && !inbox->lossless && is_catching_up(inbox))
        return NULL;
    return inbox->queue ? unqueue(inbox, inbox->queue) : NULL;
}

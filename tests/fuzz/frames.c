/* The input writes a socket lane's frames, spoils their headers, and cuts them into reads. Samples
 * come out in order and aligned. Until one is spoilt none is refused, each has its own bytes, and a
 * lossless reader misses none. */
#include "tests/fuzz/fuzz.h"
#include "transport/socket/inbox.h"

#include <string.h>
#include <sys/param.h>

enum {
    SIZE_STEP = 80, /* so that a sample may be larger than the staging area */
    LARGEST = 255 * SIZE_STEP
};

static struct inbox inbox;

static bool feed(struct script *script, const unsigned char *bytes, size_t left)
{
    while (left) {
        struct iovec parts[2];
        inbox_space(&inbox, parts);
        size_t cut = script_choose(script, 256), wanted = cut ? MIN(cut, left) : left, count = 0;
        for (size_t i = 0; i < 2; i++) {
            size_t part = MIN(wanted - count, parts[i].iov_len);
            if (part)
                memcpy(parts[i].iov_base, bytes + count, part);
            count += part;
        }
        require(count > 0);
        if (inbox_fill(&inbox, count) != RIDL_OK)
            return false;
        bytes += count;
        left -= count;
    }
    return true;
}

static bool take(uint64_t *taken, bool is_spoilt, bool more_may_come)
{
    struct parcel *parcel = inbox_take(&inbox, more_may_come);
    if (!parcel)
        return false;
    const struct frame_header *header = &parcel->header;
    require(header->sequence > *taken && (uintptr_t)parcel->sample % 64 == LANE_SAMPLE_OFFSET);
    require(is_spoilt || !inbox.lossless || header->sequence == *taken + 1);
    for (size_t i = 0; i < header->size; i += SIZE_STEP - 1)
        require(parcel->sample[i] == (uint8_t)header->sequence || is_spoilt);
    *taken = header->sequence;
    inbox_recycle(&inbox, parcel);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct {
        struct frame_header header;
        unsigned char sample[LARGEST];
    } frame;
    struct script script = {data, size};
    inbox_open(&inbox, 1, script_choose(&script, 2));
    uint64_t sent = 0, taken = 0;
    bool is_spoilt = false, is_sound = true;
    while (script.left && is_sound) {
        uint32_t length = script_choose(&script, 256) * SIZE_STEP;
        frame.header = (struct frame_header){.sequence = ++sent,
                                             .size = length,
                                             .depth = (uint16_t)(1 + script_choose(&script, 8)),
                                             .page_offset = LANE_SAMPLE_OFFSET};
        memset(frame.sample, (uint8_t)sent, length);
        is_spoilt |= script_spoil(&script, &frame.header, sizeof frame.header);
        /* Such a size is allowed, and allocating it would only slow the search. */
        if (frame.header.size > 1 << 20 && frame.header.size <= LANE_MAX_SAMPLE)
            frame.header.size = LARGEST;
        is_sound = feed(&script, (const unsigned char *)&frame, sizeof frame.header + length);
        if (is_sound && script_choose(&script, 2))
            take(&taken, is_spoilt, true);
    }
    while (is_sound && take(&taken, is_spoilt, false))
        continue;
    require(is_spoilt || (is_sound && taken == sent));
    inbox_close(&inbox);
    return 0;
}

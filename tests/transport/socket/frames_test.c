#include "tests/support/checks.h"
#include "transport/socket/inbox.h"

#include <string.h>
#include <sys/param.h>

static struct inbox inbox;

/* In pieces of at most `step` bytes. */
static ridl_status feed(const void *bytes, size_t size, size_t step)
{
    ridl_status status = RIDL_OK;
    for (size_t done = 0, count; done < size && status == RIDL_OK; done += count) {
        struct iovec parts[2];
        inbox_space(&inbox, parts);
        const struct iovec *part = &parts[parts[0].iov_len == 0];
        count = MIN(MIN(step, size - done), part->iov_len);
        memcpy(part->iov_base, (const char *)bytes + done, count);
        status = inbox_fill(&inbox, count);
    }
    return status;
}

Test(frames, a_sample_is_given_only_when_whole_however_it_is_cut)
{
    static struct {
        struct frame_header header;
        unsigned char sample[40000];
    } frame = {.header = {7, 0, sizeof frame.sample, 1, 80}};
    memset(frame.sample, 9, sizeof frame.sample);
    for (size_t step = 1; step < 2 * sizeof frame; step *= 3) {
        inbox_open(&inbox, 5, false);
        assert_ok(feed(&frame, sizeof frame - 1, step));
        assert_true(!inbox_take(&inbox, false));
        assert_ok(feed(frame.sample, 1, 1));
        struct parcel *parcel = inbox_take(&inbox, false);
        assert_true(parcel && all_bytes_are(parcel->sample, sizeof frame.sample, 9));
        assert_equal((uintptr_t)parcel->sample % WIRE_PAGE, 80);
        inbox_recycle(&inbox, parcel);
        inbox_close(&inbox);
    }
}

Test(frames, a_malformed_header_is_refused_with_its_fault)
{
    const struct {
        struct frame_header header;
        const char *fault;
    } cases[] = {
        {{4, 0, 8, 1, 16}, "out of order"},   {{UINT64_MAX, 0, 8, 1, 16}, "out of order"},
        {{5, -1, 8, 1, 16}, "negative time"}, {{5, 0, UINT32_MAX, 1, 16}, "larger than any"},
        {{5, 0, 8, 0, 16}, "depth"},          {{5, 0, 8, UINT16_MAX, 16}, "depth"},
        {{5, 0, 8, 1, 17}, "misaligned"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        inbox_open(&inbox, 5, false);
        assert_status(feed(&cases[i].header, sizeof cases[i].header, 5), RIDL_INVALID,
                      cases[i].fault);
        inbox_close(&inbox);
    }
}

Test(frames, a_writer_that_ignores_back_pressure_is_refused)
{
    inbox_open(&inbox, 1, true);
    struct frame_header header = {1, 0, 0, 1, 16};
    for (; header.sequence <= LANE_MAX_DEPTH + 1; header.sequence++)
        assert_ok(feed(&header, sizeof header, SIZE_MAX));
    assert_status(feed(&header, sizeof header, SIZE_MAX), RIDL_INVALID, "room");
    inbox_close(&inbox);
}

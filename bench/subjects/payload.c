/* Compiled once, so that every subject runs the very same loops. */
#include "bench/subjects/payload.h"

#include "bench/harness/machine.h"
#include "bench/harness/usage.h"

/* Spelled out, so that the loops run at the memory's speed whatever the compiler makes of them. */
typedef uint64_t block __attribute__((vector_size(16)));

_Thread_local struct pixel_span pixel_span;

/* Each block differs from its neighbours and from those of any other frame. */
static block first_block(uint64_t number)
{
    return (block){number, ~number};
}

static const block block_step = {UINT64_C(1) << 32, UINT64_C(1) << 32};

/* The CPU clock is slow to read, so both readings lie inside the span. */
static int64_t start_span(void)
{
    pixel_span.start = now_ns();
    return thread_cpu_ns();
}

static void end_span(int64_t cpu_ns)
{
    usage_excuse(thread_cpu_ns() - cpu_ns);
    pixel_span.end = now_ns();
}

void all_pixels_write(uint8_t *pixels, size_t bytes, uint64_t number)
{
    int64_t cpu_ns = start_span();
    block value = first_block(number);
    size_t rest = bytes % sizeof value;
    for (size_t at = 0; at < bytes - rest; at += sizeof value, value += block_step)
        memcpy(pixels + at, &value, sizeof value);
    block last = value;
    memcpy(pixels + bytes - rest, &last, rest);
    end_span(cpu_ns);
}

void all_pixels_check(const uint8_t *pixels, size_t bytes, uint64_t number)
{
    int64_t cpu_ns = start_span();
    block value = first_block(number), wrong = {0};
    size_t rest = bytes % sizeof value;
    for (size_t at = 0; at < bytes - rest; at += sizeof value, value += block_step) {
        block found;
        memcpy(&found, pixels + at, sizeof found);
        wrong |= found ^ value;
    }
    block last = value;
    payload_require(!(wrong[0] | wrong[1]) && memcmp(pixels + bytes - rest, &last, rest) == 0,
                    "a pixel");
    end_span(cpu_ns);
}

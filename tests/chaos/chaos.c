#include "tests/chaos/chaos.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LONG_HUNG_AFTER_SECONDS = 3600,
    MEMORY_SLACK_KIB = 64 /* the allocator keeps some, and stacks are touched by and by */
};

static unsigned random_state;

void chaos_open(void)
{
    fixture_open();
    const char *seed = getenv("CHAOS_SEED");
    random_state = seed ? (unsigned)strtoul(seed, NULL, 10) : 1;
    if (is_long())
        alarm(LONG_HUNG_AFTER_SECONDS);
}

bool is_long(void)
{
    const char *scale = getenv("CHAOS_SCALE");
    return scale && strcmp(scale, "long") == 0;
}

uint32_t scaled(uint32_t short_value, uint32_t long_value)
{
    return is_long() ? long_value : short_value;
}

uint32_t random_below(uint32_t bound)
{
    return (uint32_t)rand_r(&random_state) % bound;
}

void sleep_for(int64_t time)
{
    struct timespec length = to_timespec(time);
    if (time > 0)
        nanosleep(&length, NULL);
}

void sleep_up_to(int64_t time)
{
    sleep_for(random_below((uint32_t)time));
}

void report(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDOUT_FILENO, "%s/%s: %s\n", criterion_current_suite->name,
            criterion_current_test->name, text);
}

void timings_add(struct timings *timings, int64_t time)
{
    assert_true(timings->count < COUNT(timings->times));
    timings->times[timings->count++] = time;
}

static int compare_times(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

void timings_report(struct timings *timings, const char *what, int64_t limit, size_t percent_over)
{
    int64_t *times = timings->times;
    size_t count = timings->count, over = 0;
    assert_true(count > 0);
    qsort(times, count, sizeof *times, compare_times);
    for (size_t i = 0; i < count; i++)
        over += times[i] > limit;
    int64_t median = times[count / 2];
    report("%s: median %.2f ms, worst %.2f ms; %zu of %zu over %g ms", what, (double)median / 1e6,
           (double)times[count - 1] / 1e6, over, count, (double)limit / 1e6);
    cr_expect(!is_long() || over * 100 <= count * percent_over, "%s: over the limit", what);
}

struct footprint footprint_of(const pid_t *pids, size_t count)
{
    struct footprint sum = {0};
    for (size_t i = 0; i < count; i++) {
        if (!pids[i])
            continue;
        sum.descriptors += process_descriptors(pids[i]);
        sum.shared_memory += process_status(pids[i], "RssShmem:");
        sum.private_memory += process_status(pids[i], "RssAnon:");
    }
    return sum;
}

void footprint_check(struct footprint before, const pid_t *pids, size_t count)
{
    struct footprint after;
    assert_eventually((after = footprint_of(pids, count)).descriptors <= before.descriptors);
    report("descriptors %" PRId64 " to %" PRId64 ", shared memory %" PRId64 " to %" PRId64
           " KiB, private memory %" PRId64 " to %" PRId64 " KiB",
           before.descriptors, after.descriptors, before.shared_memory, after.shared_memory,
           before.private_memory, after.private_memory);
    int64_t growth =
        after.shared_memory + after.private_memory - before.shared_memory - before.private_memory;
    cr_expect(!is_long() || growth <= MEMORY_SLACK_KIB, "memory grew");
}

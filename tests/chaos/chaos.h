/* Scenarios, their seed and scale, and their figures. CHAOS_SEED is a number, and CHAOS_SCALE is
 * "short" (the default) or "long". Only the long scale has limits on time. */
#ifndef RIDL_TESTS_CHAOS_CHAOS_H
#define RIDL_TESTS_CHAOS_CHAOS_H

#include "tests/runtime/frames.h"
#include "tests/support/processes.h"

/* Gives the tests name/auto, name/shm and so on. */
#define Scenario(name)                                                                             \
    static void name(void);                                                                        \
    TestSuite(name, .init = chaos_open, .fini = fixture_close);                                    \
    SCENARIO_ON(name, auto)                                                                        \
    SCENARIO_ON(name, shm)                                                                         \
    SCENARIO_ON(name, socket)                                                                      \
    static void name(void)
#define SCENARIO_ON(name, transport)                                                               \
    Test(name, transport)                                                                          \
    {                                                                                              \
        use_transport(#transport);                                                                 \
        name();                                                                                    \
    }

void chaos_open(void);

bool is_long(void);
uint32_t scaled(uint32_t short_value, uint32_t long_value);

/* From the seed. A forked process goes on from its parent's place in the sequence. */
uint32_t random_below(uint32_t bound);
void sleep_for(int64_t time);
void sleep_up_to(int64_t time);

/* One line, after the names of the scenario and the transport. */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

struct timings {
    int64_t times[1000];
    size_t count;
};

void timings_add(struct timings *timings, int64_t time);

/* Reports the median and the worst. At the long scale, the scenario fails if more than
 * `percent_over` of the times pass `limit`. */
void timings_report(struct timings *timings, const char *what, int64_t limit, size_t percent_over);

/* The sums over some processes. Memory is resident, in KiB. */
struct footprint {
    int64_t descriptors, shared_memory, private_memory;
};

struct footprint footprint_of(const pid_t *pids, size_t count);

/* Waits for their descriptors to be as few as `before`, and reports both footprints. At the long
 * scale, which does not run under a sanitizer's quarantine, memory must be back too. */
void footprint_check(struct footprint before, const pid_t *pids, size_t count);

#endif

/* The machine, and how a run uses it. */
#ifndef RIDL_BENCH_HARNESS_MACHINE_H
#define RIDL_BENCH_HARNESS_MACHINE_H

#include <jansson.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    FEWEST_CPUS = 2,
    MAX_CPUS = 64
};

struct machine {
    cpu_set_t allowed;
    size_t cpus[MAX_CPUS]; /* the first sends, and the others receive */
    size_t cpu_count;
    bool unpinned;
    bool one_core;  /* the first two are threads of the same core */
    unsigned load;  /* busy processes */
    bool fifo;      /* the workers have real-time priority */
    int fifo_error; /* or why they were refused it */
};

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The harness has its own clock, so that no subject times itself. */
static inline int64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t thread_cpu_ns(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Fills in what the user's wishes leave open, and takes `fifo` back if it is refused. Dies if there
 * is only one CPU, or one was named that this process may not use. */
void machine_claim(struct machine *machine);

/* For one thread; 0 is the caller. False, with errno set, on failure. `place` counts in `cpus`. */
bool machine_pin(const struct machine *machine, pid_t thread, size_t place);
bool machine_use_fifo(pid_t thread);

/* The report's `machine`. The caller owns it. */
json_t *machine_describe(const struct machine *machine);

/* Finds the value of the first `key: value` line in a file of /proc or /sys, or with a NULL key
 * its first line. False, with `value` empty, if there is none. */
bool read_field(const char *path, const char *key, char *value, size_t size);

#endif

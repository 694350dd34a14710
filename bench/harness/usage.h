/* The CPU time of each thread, and the memory of each process, that serves one subject. */
#ifndef RIDL_BENCH_HARNESS_USAGE_H
#define RIDL_BENCH_HARNESS_USAGE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts as zeros. */
struct usage {
    struct usage_thread *threads; /* those of one process lie together */
    size_t count;
};

/* How much of a stretch of time one thread ran for. */
struct spent {
    int64_t cpu_ns, wall_ns;
};

/* The calling thread's two clocks. */
struct spent usage_own_clocks(void);

/* Adds the threads that the process has now. `played` is NULL for a daemon. For a worker it is
 * where its main thread adds up its own turns: being woken is a large part of so short a turn, and
 * from outside it would count as time idle. */
void usage_add(struct usage *usage, pid_t pid, const struct spent *played);

/* Adds what is spent between the two calls to `spent`, which has an entry for each thread. */
void usage_begin(const struct usage *usage, struct spent *spent);
void usage_end(const struct usage *usage, struct spent *spent);

/* Sets a result's `processes` and their totals. Memory is as it is now. */
void usage_describe(const struct usage *usage, const struct spent *spent, json_t *result);

void usage_free(struct usage *usage);

#endif

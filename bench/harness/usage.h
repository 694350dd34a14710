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
    int64_t excused_ns; /* the part of the CPU time that was not the transport's */
};

/* The calling thread's clocks. */
struct spent usage_own_clocks(void);

/* The calling thread has spent this much CPU time on pacing or on pixels. */
void usage_excuse(int64_t cpu_ns);

/* Adds `end` less `start`. */
void spent_add(struct spent *sum, struct spent start, struct spent end);

/* Adds the threads that the process has now. */
void usage_add(struct usage *usage, pid_t pid, bool daemon);

/* This thread adds up its own turns in `played`: being woken is a large part of so short a turn,
 * and from outside it would count as time idle. */
void usage_trust(struct usage *usage, pid_t thread, const struct spent *played);

/* usage_end adds what was spent since usage_begin to `spent`, which has an entry for each thread,
 * and gives the transport's part of that as a percentage of one CPU. */
void usage_begin(struct usage *usage);
double usage_end(struct usage *usage, struct spent *spent);

/* Sets a result's `processes` and their totals. Memory is as it is now. */
void usage_describe(const struct usage *usage, const struct spent *spent, json_t *result);

void usage_free(struct usage *usage);

#endif

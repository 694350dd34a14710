/* The processes of a run, and their end. No process here has a second thread when it forks. */
#ifndef RIDL_BENCH_HARNESS_PROCESS_H
#define RIDL_BENCH_HARNESS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Prints the reason and exits with status 1. The guards clear up. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* These die if there is no memory. New memory is zeroed. */
void *checked(void *allocation);
void *allocate(size_t count, size_t size);
void *allocate_shared(size_t size); /* with later children; freed by munmap */

/* Like fork, but dies on failure. The child gets `orphan_signal` when its parent ends. */
pid_t process_fork(const char *name, int orphan_signal);

/* Makes a temporary folder and gives its path, in a new process. The caller's own process stays
 * behind as a guard: however the new one ends, the guard waits for all that it started, removes
 * the folder and exits as it did. */
const char *process_guard(void);

struct pid_list {
    pid_t *pids; /* the caller frees it */
    size_t count;
};

/* The living ones; orphans too, in a guarded process. */
struct pid_list process_descendants(void);

bool pid_list_has(const struct pid_list *list, pid_t pid);

/* Blocks until no descendant is left. Those that stay for five seconds are named and killed. */
void process_reap_all(void);

#endif

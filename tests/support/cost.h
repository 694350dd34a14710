/* What a piece of code asks of the allocator and the kernel. Link test_cost. */
#ifndef RIDL_TESTS_SUPPORT_COST_H
#define RIDL_TESTS_SUPPORT_COST_H

#include <stddef.h>

enum {
    NO_SYSTEM_CALL = -1
};

struct cost {
    size_t allocations; /* and frees */
    int system_call;    /* the number of the first, which ends the run */
};

/* Runs `prepare` and then `work` in a child, and gives the cost of `work` to its own thread. Skips
 * the test on a host with no seccomp, or whose clock is a system call. */
struct cost cost_of(void (*prepare)(void), void (*work)(void));

#endif

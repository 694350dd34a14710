#ifndef RIDL_BENCH_SUBJECTS_HEAP_H
#define RIDL_BENCH_SUBJECTS_HEAP_H

#include <limits.h>
#include <malloc.h>

/* For a peer that allocates for each message. malloc would otherwise give a large one's pages back
 * to the kernel, and the peer would pay to fault them in again. */
static inline void heap_keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20); /* the most that it takes */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

#endif

/* Progress, on standard error: one line that is rewritten on a terminal, and a few elsewhere. */
#ifndef RIDL_BENCH_HARNESS_PROGRESS_H
#define RIDL_BENCH_HARNESS_PROGRESS_H

#include <stdint.h>

__attribute__((format(printf, 1, 2))) void progress_show(const char *format, ...);

/* Like progress_show, but rarely: drawing takes a core from the workers. */
void progress_round(const char *scenario, unsigned round, int64_t left_ns);

void progress_clear(void);

#endif

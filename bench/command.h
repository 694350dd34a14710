#ifndef RIDL_BENCH_COMMAND_H
#define RIDL_BENCH_COMMAND_H

#include "bench/subjects/subject.h"

/* All of ridl-bench, for these subjects (64 at most). Gives the exit status. */
int bench_command(int argc, char **argv, const struct subject *const subjects[], size_t count);

#endif

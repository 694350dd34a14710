/* What the user asked for. */
#ifndef RIDL_BENCH_OPTIONS_H
#define RIDL_BENCH_OPTIONS_H

#include "bench/harness/machine.h"
#include "bench/report/outputs.h"
#include "bench/scenarios/custom.h"

enum {
    MAX_NAMES = 64
};

/* Names to choose from. */
struct menu {
    const char *noun;
    const char *names[MAX_NAMES];
    size_t count;
    uint64_t chosen; /* a bit for each; none means all */
};

static inline bool menu_has(const struct menu *menu, size_t index)
{
    return !menu->chosen || (menu->chosen >> index & 1);
}

struct options {
    struct menu scenarios, subjects;
    unsigned waits; /* each `enum waiting` */
    bool quick;
    double seconds;        /* 0: not given */
    double settle_seconds; /* negative if it is not given */
    unsigned rounds;       /* likewise */
    bool custom;           /* the workload runs, and no scenario */
    struct workload workload;
    struct machine machine; /* as wished for */
    struct outputs outputs;
    const char *from; /* a report to use instead of running */
    bool shapes_run;  /* an option was given that `from` would ignore */
};

/* The caller has filled in the names of both menus. Exits after --help or a usage error. */
void options_parse(int argc, char **argv, struct options *options);

#endif

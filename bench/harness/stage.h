/* Where the harness and one team meet, in memory that they share. */
#ifndef RIDL_BENCH_HARNESS_STAGE_H
#define RIDL_BENCH_HARNESS_STAGE_H

#include "bench/harness/machine.h"
#include "bench/harness/usage.h"
#include "bench/scenarios/scenario.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Far beyond what a turn takes on an idle machine. */
#define TURN_LIMIT_NS INT64_C(200000000)

enum verdict {
    VERDICT_NONE,
    VERDICT_BEING_WRITTEN,
    VERDICT_FAILED,
    VERDICT_SKIPPED
};

struct stage {
    /* Set before the host starts. */
    const struct scenario *scenario;
    const struct subject *subject;
    const struct machine *machine;
    size_t role_count, shape_count;
    /* The last worker to finish setting up, or a turn, writes a byte to this pipe. It hangs up
     * when the team is gone. */
    int done;

    pid_t workers[MAX_ROLES];
    struct spent played[MAX_ROLES];
    sem_t go[MAX_ROLES];
    pthread_barrier_t together;
    atomic_size_t finished;
    size_t size;                     /* which the next turn uses */
    _Atomic uint64_t received, lost; /* in this turn, by all readers */

    _Atomic enum verdict verdict; /* the first to give up says why */
    char reason[1024];

    struct record record;
};

/* The stream of this name at one of the scenario's sizes. */
struct stream stage_stream(const struct scenario *scenario, const char *name, size_t size);

/* The life of a team's host: prepares the subject, starts the workers, and ends when one does. */
__attribute__((noreturn)) void stage_host(struct stage *own, const char *folder);

#endif

/* Where the harness and one team meet, in memory that they share. */
#ifndef RIDL_BENCH_HARNESS_STAGE_H
#define RIDL_BENCH_HARNESS_STAGE_H

#include "bench/harness/machine.h"
#include "bench/scenarios/scenario.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum verdict {
    VERDICT_NONE,
    VERDICT_BEING_WRITTEN,
    VERDICT_FAILED,
    VERDICT_SKIPPED
};

/* The thread that plays a role, or one reader's copy of it. Its track has the same index. */
struct player {
    const struct role *role;
    uint32_t reader;
    pid_t process, thread;
    struct spent played;
    sem_t go;
};

struct stage {
    /* Set before the host starts. */
    const struct scenario *scenario;
    const struct subject *subject;
    const struct machine *machine;
    const struct shape *shapes[MAX_SHAPES]; /* those that this subject runs */
    size_t shape_count;
    struct player players[MAX_PLAYERS];
    size_t player_count;
    /* The last player to finish setting up, or a turn, writes a byte to this pipe. It hangs up
     * when the team is gone. */
    int done;
    pthread_barrier_t everyone, together[MAX_SHAPES];

    /* Of one turn. */
    size_t shape;
    bool rehearsal; /* it is not measured, so a paced one may hurry */
    atomic_size_t playing;
    _Atomic uint64_t received, lost; /* by all readers */

    _Atomic enum verdict verdict; /* the first to give up says why */
    char reason[1024];

    struct record record;
};

static inline uint32_t shape_readers(const struct shape *shape)
{
    return shape->readers ? shape->readers : 1;
}

static inline bool plays_in(const struct player *player, const struct shape *shape)
{
    return player->reader < shape_readers(shape);
}

/* The stream of a role in a shape, but for its name. A NULL role has the shape's traffic. */
struct stream stage_stream(const struct scenario *scenario, const struct shape *shape,
                           const struct role *role);

/* The life of a team's host: prepares the subject, starts the workers, and ends when one does. */
__attribute__((noreturn)) void stage_host(struct stage *own, const char *folder);

#endif

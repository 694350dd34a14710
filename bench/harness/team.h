/* The processes that run one scenario on one subject, as the harness sees them. They sleep except
 * during their turns. A team that fails or stops answering ends the run. */
#ifndef RIDL_BENCH_HARNESS_TEAM_H
#define RIDL_BENCH_HARNESS_TEAM_H

#include "bench/harness/stage.h"
#include "bench/harness/usage.h"

struct team {
    /* The caller's choice. */
    const struct scenario *scenario;
    const struct subject *subject;
    const struct shape *shapes[MAX_SHAPES];
    size_t shape_count;

    struct stage *stage; /* NULL unless it is started */
    pid_t host;
    int done;
    struct usage usage;
    const char *skipped; /* why it cannot run here, or NULL; valid until team_stop */
};

/* Blocks until the team is connected and has rehearsed each shape, which leaves page faults and
 * growth behind. `folder` is the run's own. */
void team_start(struct team *team, const struct machine *machine, const char *folder);

/* Blocks for one turn. What it measured is then on the stage. */
void team_play(struct team *team, size_t shape);

/* Kills the team, which may be started again. The caller reaps. */
void team_stop(struct team *team);

#endif

#include "bench/harness/team.h"

#include "bench/harness/process.h"
#include "bench/harness/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PATIENCE_S = 30,
    MOST_FIRST_TURNS = 10
};

__attribute__((noreturn)) static void fail_team(const struct team *team, const char *reason)
{
    progress_clear();
    die("%s, %s: %s", team->stage->scenario->name, team->stage->subject->name, reason);
}

/* False if the team has left because it cannot run here. */
static bool await_team(const struct team *team)
{
    const struct stage *stage = team->stage;
    /* A second at a time, so that a run suspended with Ctrl-Z does not run out of patience. */
    for (int waited = 0; poll(&(struct pollfd){team->done, POLLIN, 0}, 1, 1000) <= 0; waited++)
        if (waited == PATIENCE_S)
            fail_team(team, "it stopped answering: a process hangs, or an awaited message is lost");
    char byte;
    if (read(team->done, &byte, 1) == 1)
        return true;
    if (stage->verdict != VERDICT_SKIPPED)
        fail_team(team, stage->verdict == VERDICT_FAILED ? stage->reason : "its processes died");
    return false;
}

static struct stage *make_stage(const struct scenario *scenario, const struct subject *subject,
                                const struct machine *machine)
{
    struct stage *stage = allocate_shared(sizeof *stage);
    stage->scenario = scenario;
    stage->subject = subject;
    stage->machine = machine;
    while (stage->role_count < MAX_ROLES && scenario->roles[stage->role_count].name)
        sem_init(&stage->go[stage->role_count++], true, 0);
    for (size_t i = 0; i < MAX_SHAPES && scenario->shapes[i].kind; i++) {
        if (subject->bare && i > 0 && scenario->shapes[i].kind == scenario->shapes[i - 1].kind)
            break;
        stage->shape_count++;
    }

    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&stage->together, &shared, (unsigned)stage->role_count);
    pthread_barrierattr_destroy(&shared);
    return stage;
}

static void start_host(struct team *team, const char *run_folder)
{
    char folder[PATH_MAX];
    int done[2];
    snprintf(folder, sizeof folder, "%s/XXXXXX", run_folder);
    if (!mkdtemp(folder) || pipe2(done, O_CLOEXEC) != 0)
        fail_team(team, strerror(errno));
    team->done = done[0];
    team->stage->done = done[1];
    team->host = process_fork("bench-host", SIGKILL);
    if (team->host == 0)
        stage_host(team->stage, folder);
    close(done[1]);
}

/* From outside, since a worker in a user namespace may not raise its own priority. And only after
 * set-up, so that a subject's own threads inherit neither that nor the CPU. */
static void place_workers(const struct team *team)
{
    const struct stage *stage = team->stage;
    for (size_t i = 0; i < stage->role_count; i++)
        if (!machine_pin(stage->workers[i], stage->machine->cpus[i]) ||
            (stage->machine->fifo && !machine_use_fifo(stage->workers[i])))
            die("cannot set a worker's CPU and priority: %s", strerror(errno));
}

/* A subject that is still getting its memory can run out of time, and then has another go. */
static void settle(struct team *team, size_t size)
{
    for (int turns = 0; turns < MOST_FIRST_TURNS; turns++) {
        int64_t start = now_ns();
        team_play(team, size);
        if (now_ns() - start < TURN_LIMIT_NS)
            return;
    }
}

/* Teams start one at a time, so any other process that is new is a daemon of this one. */
static void take_census(struct team *team, const struct pid_list *earlier)
{
    const struct stage *stage = team->stage;
    struct pid_list workers = {team->stage->workers, stage->role_count};
    for (size_t i = 0; i < workers.count; i++)
        usage_add(&team->usage, workers.pids[i], &stage->played[i]);
    struct pid_list all = process_descendants();
    for (size_t i = 0; i < all.count; i++)
        if (all.pids[i] != team->host && !pid_list_has(&workers, all.pids[i]) &&
            !pid_list_has(earlier, all.pids[i]))
            usage_add(&team->usage, all.pids[i], NULL);
    free(all.pids);
}

struct team team_start(const struct scenario *scenario, const struct subject *subject,
                       const struct machine *machine, const char *folder)
{
    struct team team = {.stage = make_stage(scenario, subject, machine)};
    struct pid_list earlier = process_descendants();
    start_host(&team, folder);
    if (await_team(&team)) {
        place_workers(&team);
        for (size_t size = 0; size < team.stage->shape_count; size++)
            settle(&team, size);
        take_census(&team, &earlier);
    } else {
        team.skipped = team.stage->reason;
    }
    free(earlier.pids);
    return team;
}

void team_play(struct team *team, size_t size)
{
    struct stage *stage = team->stage;
    stage->size = size;
    stage->received = 0;
    stage->lost = 0;
    stage->record.count = 0;
    stage->record.msgs_per_s = 0;
    stage->record.late = false;
    for (size_t i = 0; i < stage->role_count; i++)
        sem_post(&stage->go[i]);
    if (!await_team(team))
        fail_team(team, stage->reason);
}

void team_stop(struct team *team)
{
    kill(team->host, SIGKILL);
    close(team->done);
    usage_free(&team->usage);
    munmap(team->stage, sizeof *team->stage);
}

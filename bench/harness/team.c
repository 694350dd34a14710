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
    MOST_REHEARSALS = 5
};

__attribute__((noreturn)) static void fail_team(const struct team *team, const char *reason)
{
    progress_clear();
    die("%s, %s: %s", team->scenario->name, team->subject->name, reason);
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

static void make_barrier(pthread_barrier_t *barrier, size_t count)
{
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(barrier, &shared, (unsigned)count);
    pthread_barrierattr_destroy(&shared);
}

static size_t count_playing(const struct stage *stage, size_t shape)
{
    size_t count = 0;
    for (size_t i = 0; i < stage->player_count; i++)
        count += plays_in(&stage->players[i], stage->shapes[shape]);
    return count;
}

static void cast_players(struct stage *stage)
{
    uint32_t readers = 1;
    for (size_t i = 0; i < stage->shape_count; i++)
        if (stage->shapes[i]->readers > readers)
            readers = stage->shapes[i]->readers;
    for (size_t i = 0; i < MAX_ROLES && stage->scenario->roles[i].name; i++) {
        const struct role *role = &stage->scenario->roles[i];
        for (uint32_t reader = 0; reader < (role->each_reader ? readers : 1); reader++) {
            stage->record.tracks[stage->player_count].role = role;
            struct player *player = &stage->players[stage->player_count++];
            *player = (struct player){.role = role, .reader = reader};
            sem_init(&player->go, true, 0);
        }
    }
}

static struct stage *make_stage(const struct team *team, const struct machine *machine)
{
    struct stage *stage = allocate_shared(sizeof *stage);
    stage->scenario = team->scenario;
    stage->subject = team->subject;
    stage->machine = machine;
    memcpy(stage->shapes, team->shapes, sizeof stage->shapes);
    stage->shape_count = team->shape_count;
    cast_players(stage);
    stage->playing = stage->player_count;
    make_barrier(&stage->everyone, stage->player_count);
    for (size_t shape = 0; shape < stage->shape_count; shape++)
        make_barrier(&stage->together[shape], count_playing(stage, shape));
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
static void place_players(const struct stage *stage)
{
    const struct machine *machine = stage->machine;
    for (size_t i = 0; i < stage->player_count; i++) {
        const struct player *player = &stage->players[i];
        size_t place = player->role->side ? 1 + player->reader % (machine->cpu_count - 1) : 0;
        if (!machine_pin(machine, player->thread, place) ||
            (machine->fifo && !machine_use_fifo(player->thread)))
            die("cannot set a worker's CPU and priority: %s", strerror(errno));
    }
}

/* A subject that is still getting its memory can run out of time, and then has another go. */
static void rehearse(struct team *team, size_t shape)
{
    team->stage->rehearsal = true;
    for (int turns = 0; turns < MOST_REHEARSALS; turns++) {
        int64_t start = now_ns();
        team_play(team, shape);
        if (team->scenario->paced || now_ns() - start < team->scenario->turn_ms * INT64_C(1000000))
            break;
    }
    team->stage->rehearsal = false;
}

static bool is_worker(const struct stage *stage, pid_t pid)
{
    for (size_t i = 0; i < stage->player_count; i++)
        if (stage->players[i].process == pid)
            return true;
    return false;
}

/* Teams start one at a time, so any other process that is new is a daemon of this one. */
static void take_census(struct team *team, const struct pid_list *earlier)
{
    const struct stage *stage = team->stage;
    struct pid_list all = process_descendants();
    for (size_t i = 0; i < all.count; i++)
        if (all.pids[i] != team->host && !pid_list_has(earlier, all.pids[i]))
            usage_add(&team->usage, all.pids[i], !is_worker(stage, all.pids[i]));
    for (size_t i = 0; i < stage->player_count; i++)
        usage_trust(&team->usage, stage->players[i].thread, &stage->players[i].played);
    free(all.pids);
}

void team_start(struct team *team, const struct machine *machine, const char *folder)
{
    team->stage = make_stage(team, machine);
    struct pid_list earlier = process_descendants();
    start_host(team, folder);
    team->skipped = await_team(team) ? NULL : team->stage->reason;
    if (!team->skipped)
        place_players(team->stage);
    if (!team->skipped && !team->scenario->from_cold) {
        for (size_t shape = 0; shape < team->shape_count; shape++)
            rehearse(team, shape);
        take_census(team, &earlier);
    }
    free(earlier.pids);
}

void team_play(struct team *team, size_t shape)
{
    struct stage *stage = team->stage;
    stage->shape = shape;
    stage->playing = count_playing(stage, shape);
    stage->received = 0;
    stage->lost = 0;
    stage->record.count = 0;
    stage->record.late = false;
    for (size_t i = 0; i < stage->player_count; i++)
        stage->record.tracks[i].count = 0;
    for (size_t i = 0; i < stage->player_count; i++)
        if (plays_in(&stage->players[i], stage->shapes[shape]))
            sem_post(&stage->players[i].go);
    if (!await_team(team))
        fail_team(team, stage->reason);
}

void team_stop(struct team *team)
{
    if (!team->stage)
        return;
    kill(team->host, SIGKILL);
    close(team->done);
    usage_free(&team->usage);
    munmap(team->stage, sizeof *team->stage);
    team->usage = (struct usage){0};
    team->stage = NULL;
}

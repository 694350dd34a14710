#include "bench/harness/run.h"

#include "bench/harness/process.h"
#include "bench/harness/progress.h"
#include "bench/harness/row.h"
#include "bench/report/targets.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* One scenario's run. */
struct match {
    const struct run *run;
    const struct scenario *scenario;
    struct team *teams;
    struct row *rows; /* shape by shape */
    size_t row_count;
    size_t *order;
    unsigned short seed[3];
    bool settling;
};

/* They take turns on the workers' CPUs; left to roam, on a large machine they would load nothing.
 */
static struct pid_list start_load(const struct machine *machine)
{
    struct pid_list load = {allocate(machine->load + 1, sizeof(pid_t)), machine->load};
    for (size_t i = 0; i < load.count; i++) {
        load.pids[i] = process_fork("bench-load", SIGKILL);
        if (load.pids[i] == 0) {
            machine_pin(machine, 0, i % machine->cpu_count);
            for (;;) {
            }
        }
    }
    return load;
}

static void stop_load(struct pid_list *load)
{
    for (size_t i = 0; i < load->count; i++)
        kill(load->pids[i], SIGKILL);
    free(load->pids);
}

/* Paced turns are slow, so jitter, which is there to test `auto`, is for the first that has it. */
static bool gets_jitter(const struct match *match, const struct subject *subject)
{
    const struct run *run = match->run;
    if (match->scenario->shapes[0].jitter_percent)
        return true;
    for (size_t i = 0; i < run->subject_count; i++)
        if (run->subjects[i]->waits & WAIT_AUTO && !match->teams[i].skipped)
            return run->subjects[i] == subject;
    return false;
}

static struct team choose_shapes(const struct match *match, const struct subject *subject)
{
    const struct scenario *scenario = match->scenario;
    struct team team = {.scenario = scenario, .subject = subject};
    if (scenario->from_cold && !is_ridl(subject->name))
        return team;
    unsigned waits = match->run->waits & (subject->missing ? ~0U : subject->waits);
    for (size_t i = 0; i < MAX_SHAPES && scenario->shapes[i].variant; i++) {
        const struct shape *shape = &scenario->shapes[i];
        if (shape->wait & waits && !(shape->other_size && subject->bare) &&
            (!shape->jitter_percent || gets_jitter(match, subject)))
            team.shapes[team.shape_count++] = shape;
    }
    return team;
}

static void set_up(struct match *match, json_t *skipped)
{
    const struct run *run = match->run;
    const char *name = match->scenario->name;
    for (size_t i = 0; i < run->subject_count; i++) {
        struct team *team = &match->teams[i];
        *team = choose_shapes(match, run->subjects[i]);
        if (!team->shape_count)
            continue;
        progress_show("%s: setting up %s", name, team->subject->name);
        team_start(team, run->machine, run->folder);
        if (team->skipped) {
            json_array_append_new(skipped, json_pack("{ss ss so?}", "scenario", name, "subject",
                                                     team->subject->name, "reason",
                                                     json_string(team->skipped)));
            team->shape_count = 0;
        }
    }
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        for (size_t i = 0; i < run->subject_count; i++)
            for (size_t own = 0; own < match->teams[i].shape_count; own++)
                if (match->teams[i].shapes[own] == &match->scenario->shapes[shape])
                    match->rows[match->row_count++] =
                        (struct row){.team = &match->teams[i], .shape = own};
}

static void stop_teams(const struct match *match)
{
    for (size_t i = 0; i < match->run->subject_count; i++)
        team_stop(&match->teams[i]);
    process_reap_all();
}

static void play_warm(const struct match *match, struct row *row)
{
    int64_t start = now_ns();
    row_play(row, !match->settling);
    /* Linux stalls real-time threads that take over 95% of a CPU, and a robot has other work. */
    if (match->run->machine->fifo)
        usleep((useconds_t)((now_ns() - start) / 1000 / 8));
}

static void play_cold(const struct match *match, struct row *row)
{
    stop_teams(match);
    struct pid_list load = start_load(match->run->machine);
    team_start(row->team, match->run->machine, match->run->folder);
    if (row->team->skipped)
        die("%s, %s: %s", match->scenario->name, row->team->subject->name, row->team->skipped);
    row_play(row, !match->settling);
    stop_load(&load);
}

/* What a round takes by the schedule alone. */
static int64_t scheduled_ns(const struct match *match)
{
    const struct scenario *scenario = match->scenario;
    return (int64_t)match->row_count * (scenario->warm_up + scenario->count) *
           scenario->shapes[0].traffic.period_ns;
}

/* Each round is shuffled, so that no subject always follows the same other. */
static void play_round(struct match *match)
{
    for (size_t i = 0; i < match->row_count; i++) {
        size_t other = (size_t)nrand48(match->seed) % (i + 1);
        match->order[i] = match->order[other];
        match->order[other] = i;
    }
    for (size_t i = 0; i < match->row_count; i++) {
        struct row *row = &match->rows[match->order[i]];
        if (!row->settled)
            (match->scenario->from_cold ? play_cold : play_warm)(match, row);
    }
}

/* Gives their number. */
static unsigned play_rounds(struct match *match)
{
    const struct run *run = match->run;
    double seconds = run->seconds < 0 ? match->scenario->seconds : run->seconds;
    int64_t start = now_ns(), end = start + (int64_t)(seconds * 1e9);
    unsigned done = 0;
    for (; match->scenario->paced || done < run->most_rounds; done++) {
        int64_t now = now_ns(), round_ns = done ? (now - start) / done : scheduled_ns(match);
        int64_t owed_ns = round_ns * ((int64_t)run->fewest_rounds - done);
        if (done >= run->fewest_rounds && now + round_ns > end)
            break;
        progress_round(match->scenario->name, done + 1, owed_ns > end - now ? owed_ns : end - now);
        play_round(match);
    }
    return done;
}

/* The nth result that this adds is of the row n % row_count. */
static void describe_rows(const struct match *match, json_t *results)
{
    size_t results_per_row = match->scenario->from_cold ? MAX_SERIES : 1;
    for (size_t series = 0; series < results_per_row && match->scenario->series[series].tally;
         series++)
        for (size_t i = 0; i < match->row_count; i++)
            json_array_append_new(results, row_describe(&match->rows[i], series));
}

static bool is_listed(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_array_get(list, i) == item)
            return true;
    return false;
}

/* Retires each row on which no verdict within the noise rests, for good, so that an index is still
 * the same round for all. One spinning floor stays, to tell each round's placement. */
static bool retire_rows(struct match *match)
{
    json_t *results = json_array(), *unsettled = json_array();
    describe_rows(match, results);
    json_t *report =
        checked(json_pack("{so so s[]}", "machine", machine_describe(match->run->machine),
                          "results", results, "targets"));
    targets_judge(match->scenario, report, unsettled);
    bool any_left = false, has_floor = false;
    for (size_t i = 0; i < match->row_count; i++) {
        struct row *row = &match->rows[i];
        bool needed = false;
        for (size_t own = i; !row->settled && own < json_array_size(results);
             own += match->row_count)
            needed |= is_listed(unsettled, json_array_get(results, own));
        bool is_floor = !has_floor && row->team->subject == &floor_subject &&
                        row->team->shapes[row->shape]->wait == WAIT_SPIN;
        row->settled = !needed && !is_floor;
        any_left |= needed;
        has_floor |= is_floor;
    }
    json_decref(unsettled);
    json_decref(report);
    return any_left;
}

/* Paced rounds are slow, so more of them go only to the rows that need them. */
static void settle(struct match *match, unsigned done)
{
    double seconds = match->run->settle_seconds;
    int64_t end =
        now_ns() + (int64_t)((seconds < 0 ? match->scenario->settle_seconds : seconds) * 1e9);
    match->settling = true;
    while (now_ns() < end && retire_rows(match)) {
        progress_round(match->scenario->name, ++done, end > now_ns() ? end - now_ns() : 0);
        play_round(match);
    }
}

static void play_match(struct match *match)
{
    const struct machine *machine = match->run->machine;
    if (match->scenario->from_cold) {
        settle(match, play_rounds(match));
        return;
    }
    struct pid_list load = start_load(machine);
    /* On the CPU of the worker that is woken first, which leaves it to the harness until the last
     * has been woken. Anywhere else the harness could be kept waiting, and cut into the turn. */
    machine_pin(machine, 0, 0);
    settle(match, play_rounds(match));
    sched_setaffinity(0, sizeof machine->allowed, &machine->allowed);
    stop_load(&load);
}

void run_scenario(const struct run *run, const struct scenario *scenario, json_t *report)
{
    struct match match = {.run = run,
                          .scenario = scenario,
                          .teams = allocate(run->subject_count, sizeof(struct team)),
                          .rows = allocate(run->subject_count * MAX_SHAPES, sizeof(struct row)),
                          .order = allocate(run->subject_count * MAX_SHAPES, sizeof(size_t)),
                          .seed = {1, 2, 3}};
    set_up(&match, json_object_get(report, "skipped"));
    if (match.row_count)
        play_match(&match);
    describe_rows(&match, json_object_get(report, "results"));
    stop_teams(&match);
    for (size_t i = 0; i < match.row_count; i++)
        row_free(&match.rows[i]);
    free(match.order);
    free(match.rows);
    free(match.teams);
    /* Or later workers would inherit the freed samples, and count them as their memory. */
    malloc_trim(0);
    progress_clear();
}

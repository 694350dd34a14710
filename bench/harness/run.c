#include "bench/harness/run.h"

#include "bench/harness/process.h"
#include "bench/harness/progress.h"
#include "bench/harness/team.h"
#include "bench/report/statistics.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FEWEST_ROUNDS = 5,
    CACHE_LINE_BYTES = 64
};

/* One subject at one size. */
struct row {
    struct team *team;
    size_t size;
    json_t *result; /* the report's */
    struct spent *spent;
    uint64_t received, lost;
    double *samples; /* every latency, or each round's rate */
    size_t sample_count;
};

static const char *const exchange_names[] = {[MESSAGE_POSE] = "pose",
                                             [MESSAGE_FRAME] = "frame",
                                             [MESSAGE_QUERY] = "query",
                                             [MESSAGE_COMMAND] = "command"};

static void open_row(struct row *row, const struct run *run, json_t *report)
{
    const struct scenario *scenario = row->team->stage->scenario;
    const struct subject *subject = row->team->stage->subject;
    struct stream stream = stage_stream(scenario, "", row->size);
    size_t per_round = scenario->metric != METRIC_RATE ? scenario->count : 1;
    row->samples = allocate(run->rounds * per_round, sizeof *row->samples);
    row->spent = allocate(row->team->usage.count, sizeof *row->spent);
    row->result = checked(json_pack(
        "{ss ss ss sb ss sI s[]}", "scenario", scenario->name, "subject", subject->name, "exchange",
        exchange_names[stream.kind], "reference", stream.kind != scenario->shapes[0].kind, "wait",
        "spin", "bytes", (json_int_t)(subject->bare ? CACHE_LINE_BYTES : stream.bytes), "rounds"));
    if (scenario->metric != METRIC_RATE)
        json_object_set_new(row->result, "round_trip",
                            json_string(scenario->metric == METRIC_HALF_TRIP ? "half" : "whole"));
    if (!is_call(stream.kind))
        json_object_update_new(row->result, json_pack("{si sb}", "depth", (int)stream.depth,
                                                      "lossless", stream.lossless));
    if (stream.kind == MESSAGE_FRAME && !subject->bare)
        json_object_update_new(row->result, json_pack("{si si}", "width", (int)stream.width,
                                                      "height", (int)stream.height));
    json_array_append_new(json_object_get(report, "results"), row->result);
}

static void play_turn(struct row *row)
{
    const struct stage *stage = row->team->stage;
    const struct record *record = &stage->record;
    int64_t start = now_ns();
    usage_begin(&row->team->usage, row->spent);
    team_play(row->team, row->size);
    usage_end(&row->team->usage, row->spent);

    double *samples = row->samples + row->sample_count;
    size_t count = 1;
    if (stage->scenario->metric != METRIC_RATE) {
        count = record->count;
        memcpy(samples, record->latency_ns, count * sizeof *samples);
    } else {
        samples[0] = record->msgs_per_s;
    }
    row->sample_count += count;
    row->received += stage->received;
    row->lost += stage->lost;
    json_array_append_new(json_object_get(row->result, "rounds"),
                          json_real(median(samples, count)));

    /* Linux stalls real-time threads that take over 95% of a CPU, and a robot has other work. */
    if (stage->machine->fifo)
        usleep((useconds_t)((now_ns() - start) / 1000 / 8));
}

static void close_row(struct row *row)
{
    if (row->team->stage->scenario->metric != METRIC_RATE)
        describe_latencies(row->samples, row->sample_count, row->result);
    else
        json_object_set_new(row->result, "msgs_per_s",
                            json_real(median(row->samples, row->sample_count)));
    json_object_set_new(row->result, "received", json_integer((json_int_t)row->received));
    json_object_set_new(row->result, "lost", json_integer((json_int_t)row->lost));
    usage_describe(&row->team->usage, row->spent, row->result);
    free(row->samples);
    free(row->spent);
}

/* So that no subject always follows the same other. */
static void shuffle(struct row *rows, size_t count, unsigned short seed[3])
{
    for (size_t left = count; left > 1; left--) {
        size_t chosen = (size_t)nrand48(seed) % left;
        struct row row = rows[chosen];
        rows[chosen] = rows[left - 1];
        rows[left - 1] = row;
    }
}

static void play_rounds(const struct run *run, const char *name, struct row *rows, size_t count)
{
    unsigned short seed[3] = {1, 2, 3};
    int64_t deadline = now_ns() + run->seconds * INT64_C(1000000000);
    /* On the CPU of the worker that is woken first, which leaves it to the harness until the last
     * has been woken. Anywhere else the harness could be kept waiting, and cut into the turn. */
    machine_pin(0, run->machine->cpus[0]);
    for (unsigned round = 1; round <= run->rounds; round++) {
        if (round > FEWEST_ROUNDS && now_ns() > deadline)
            break;
        progress_round(name, round, run->rounds);
        shuffle(rows, count, seed);
        for (size_t i = 0; i < count; i++)
            play_turn(&rows[i]);
    }
    sched_setaffinity(0, sizeof run->machine->allowed, &run->machine->allowed);
}

/* They take turns on the workers' CPUs; left to roam, on a large machine they would load nothing.
 */
static struct pid_list start_load(const struct machine *machine)
{
    struct pid_list load = {allocate(machine->load + 1, sizeof(pid_t)), machine->load};
    for (size_t i = 0; i < load.count; i++) {
        load.pids[i] = process_fork("bench-load", SIGKILL);
        if (load.pids[i] == 0) {
            machine_pin(0, machine->cpus[i % PINNED_CPUS]);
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

void run_scenario(const struct run *run, const struct scenario *scenario, json_t *report)
{
    struct team *teams = allocate(run->subject_count, sizeof *teams);
    struct row *rows = allocate(run->subject_count * MAX_SHAPES, sizeof *rows);
    size_t row_count = 0;
    for (size_t i = 0; i < run->subject_count; i++) {
        const struct subject *subject = run->subjects[i];
        progress_show("%s: setting up %s", scenario->name, subject->name);
        teams[i] = team_start(scenario, subject, run->machine, run->folder);
        if (teams[i].skipped)
            json_array_append_new(json_object_get(report, "skipped"),
                                  json_pack("{ss ss so?}", "scenario", scenario->name, "subject",
                                            subject->name, "reason",
                                            json_string(teams[i].skipped)));
        for (size_t size = 0; !teams[i].skipped && size < teams[i].stage->shape_count; size++)
            rows[row_count++] = (struct row){.team = &teams[i], .size = size};
    }
    for (size_t i = 0; i < row_count; i++)
        open_row(&rows[i], run, report);

    struct pid_list load = start_load(run->machine);
    play_rounds(run, scenario->name, rows, row_count);
    stop_load(&load);

    for (size_t i = 0; i < row_count; i++)
        close_row(&rows[i]);
    for (size_t i = 0; i < run->subject_count; i++)
        team_stop(&teams[i]);
    process_reap_all();
    free(rows);
    free(teams);
    /* Or later workers would inherit the freed samples, and count them as their memory. */
    malloc_trim(0);
    progress_clear();
}

#include "bench/harness/row.h"

#include "bench/harness/process.h"

#include <stdlib.h>

enum {
    CACHE_LINE_BYTES = 64
};

static const char *const exchange_names[] = {[MESSAGE_POSE] = "pose",
                                             [MESSAGE_FRAME] = "frame",
                                             [MESSAGE_QUERY] = "query",
                                             [MESSAGE_COMMAND] = "command"};

void row_play(struct row *row, bool full)
{
    struct team *team = row->team;
    if (!row->spent)
        row->spent = allocate(team->usage.count + 1, sizeof *row->spent);
    usage_begin(&team->usage);
    team_play(team, row->shape);
    samples_add(&row->cpu_percents, usage_end(&team->usage, row->spent));
    row->full_rounds += full;
    row->received += team->stage->received;
    row->lost += team->stage->lost;

    for (size_t i = 0; i < MAX_SERIES && team->scenario->series[i].tally; i++) {
        const struct series *series = &team->scenario->series[i];
        struct samples *all = &row->series[i].all;
        size_t before = all->count;
        series->tally(&team->stage->record, series->stream, all);
        size_t count = all->count - before;
        samples_add(&row->series[i].p50s, median(all->values + before, count));
        samples_add(&row->series[i].p99s, percentile(all->values + before, count, 990));
        if (!full)
            all->count = before;
    }
}

static json_t *list_of(const struct samples *samples)
{
    json_t *list = json_array();
    for (size_t i = 0; i < samples->count; i++)
        json_array_append_new(list, json_real(samples->values[i]));
    return list;
}

static json_t *describe_series(struct row *row, size_t index)
{
    const char *measures = row->team->scenario->series[index].measures;
    struct samples *all = &row->series[index].all;
    json_t *figures = checked(
        json_pack("{ss so}", "measures", measures, "rounds", list_of(&row->series[index].p50s)));
    if (strcmp(measures, "rate") == 0) {
        json_object_set_new(figures, "msgs_per_s", json_real(median(all->values, all->count)));
        return figures;
    }
    json_object_set_new(figures, "rounds_p99", list_of(&row->series[index].p99s));
    describe_latencies(all->values, all->count, figures);
    return figures;
}

static json_t *describe_work(const struct row *row, const char *variant)
{
    const struct scenario *scenario = row->team->scenario;
    const struct subject *subject = row->team->subject;
    const struct shape *shape = row->team->shapes[row->shape];
    struct stream stream = stage_stream(scenario, shape, NULL);
    json_t *result = checked(
        json_pack("{ss ss ss ss ss* sb ss si sI}", "scenario", scenario->name, "subject",
                  subject->name, "variant", variant ? variant : shape->variant, "exchange",
                  stream.contract && !is_call(stream.kind) ? "sample" : exchange_names[stream.kind],
                  "contract", stream.contract, "reference", shape->reference, "wait",
                  wait_name(stream.wait), "readers", (int)stream.readers, "bytes",
                  (json_int_t)(subject->bare ? CACHE_LINE_BYTES : stream.bytes)));
    if (!is_call(stream.kind))
        json_object_update_new(
            result, json_pack("{si sb}", "depth", (int)stream.depth, "lossless", stream.lossless));
    if (stream.kind == MESSAGE_FRAME && !subject->bare && !stream.contract)
        json_object_update_new(
            result, json_pack("{si si}", "width", (int)stream.width, "height", (int)stream.height));
    if (shape->traffic.period_ns)
        json_object_update_new(
            result, json_pack("{sf si}", "rate_hz",
                              (double)(INT64_C(1000000000000) / shape->traffic.period_ns) / 1000,
                              "jitter_percent", (int)shape->jitter_percent));
    json_object_update_new(result,
                           json_pack("{si sI sI}", "full_rounds", (int)row->full_rounds, "received",
                                     (json_int_t)row->received, "lost", (json_int_t)row->lost));
    return result;
}

json_t *row_describe(struct row *row, size_t series)
{
    const struct scenario *scenario = row->team->scenario;
    json_t *result = describe_work(row, scenario->series[series].key);
    json_object_update_new(result, describe_series(row, series));
    if (scenario->from_cold)
        return result;
    for (size_t i = 1; i < MAX_SERIES && scenario->series[i].tally; i++)
        json_object_set_new(result, scenario->series[i].key, describe_series(row, i));
    if (scenario->paced) {
        struct samples full = {0}; /* a copy, since the median sorts it */
        for (size_t i = 0; i < row->full_rounds; i++)
            samples_add(&full, row->cpu_percents.values[i]);
        json_object_set_new(result, "cpu_rounds", list_of(&row->cpu_percents));
        json_object_set_new(result, "transport_cpu_percent",
                            json_real(median(full.values, full.count)));
        free(full.values);
    }
    json_object_set_new(result, "memory_variants",
                        json_integer((json_int_t)row->team->shape_count));
    usage_describe(&row->team->usage, row->spent, result);
    return result;
}

void row_free(struct row *row)
{
    for (size_t i = 0; i < MAX_SERIES; i++) {
        free(row->series[i].all.values);
        free(row->series[i].p50s.values);
        free(row->series[i].p99s.values);
    }
    free(row->cpu_percents.values);
    free(row->spent);
}

#include "bench/report/charts.h"

#include "bench/harness/process.h"
#include "bench/report/fields.h"
#include "bench/report/units.h"

#include <ctype.h>

#define USUAL_FRAME "640x480" /* stands for a sweep of sizes in the other charts */

/* The charts so far, and the scenario that is being drawn. */
struct sheet {
    const json_t *report;
    json_t *charts;
    const char *scenario;
    json_t *results; /* without references and jitter, which only the tables show */
    bool sweeps_size, sweeps_readers;
};

struct kind {
    const char *name, *title;
    enum chart_shape shape;
    enum unit x, y;
    const char *note;
};

static const char *measure_of(const json_t *result)
{
    static const char *const words[][2] = {{"half_trip", "Half a round trip. "},
                                           {"round_trip", "A whole round trip. "},
                                           {"latency", "From sender to reader. "},
                                           {"hand_off", "Hand-off, without the pixel work. "},
                                           {"publish", "Loan and publish. "}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (text_is(result, "measures", words[i][0]))
            return words[i][1];
    return "";
}

static json_t *name_of(const char *scenario, const char *kind, const char *wait)
{
    char name[128];
    snprintf(name, sizeof name, "%s-%s%s%s", scenario, kind, *wait ? "-" : "", wait);
    for (char *next = name; *next; next++)
        if (!isalnum((unsigned char)*next))
            *next = '-';
    return json_string(name);
}

/* Gives the series of the chart of this kind and wait, which is made if it is new. */
static json_t *chart_for(struct sheet *sheet, const struct kind *kind, const char *wait,
                         const char *measure)
{
    json_t *name = name_of(sheet->scenario, kind->name, wait), *chart;
    size_t index;
    json_array_foreach (sheet->charts, index, chart) {
        if (json_equal(json_object_get(chart, "name"), name)) {
            json_decref(name);
            return json_object_get(chart, "series");
        }
    }
    const json_t *machine = json_object_get(sheet->report, "machine");
    const char *waiting = strcmp(wait, "spin") == 0 ? ", spinning" : *wait ? ", sleeping" : "";
    chart = checked(json_pack(
        "{so ss ss+++ ss+ so si si si s[]}", "name", name, "scenario", sheet->scenario, "title",
        sheet->scenario, ": ", kind->title, waiting, "note", measure, kind->note, "machine",
        json_sprintf("%s %s, %.0f CPUs", text_at(machine, "cpu"), text_at(machine, "architecture"),
                     number_at(machine, "cpus")),
        "shape", kind->shape, "x", kind->x, "y", kind->y, "series"));
    json_array_append_new(sheet->charts, chart);
    return json_object_get(chart, "series");
}

/* Adds to the series with this label and group. A new one goes after the rest of its group. */
static void add_point(json_t *all, const json_t *result, const char *label, const char *group,
                      const double point[2])
{
    size_t index, place = json_array_size(all);
    json_t *series, *found = NULL;
    json_array_foreach (all, index, series) {
        if (text_is(series, "group", group))
            place = index + 1;
        if (text_is(series, "group", group) && text_is(series, "label", label))
            found = series;
    }
    if (!found) {
        found = checked(json_pack("{ss ss ss sb s[]}", "subject", text_at(result, "subject"),
                                  "label", label, "group", group, "dashed",
                                  text_is(result, "wait", "auto"), "points"));
        json_array_insert_new(all, place, found);
    }
    json_array_append_new(json_object_get(found, "points"), json_pack("[ff]", point[0], point[1]));
}

/* Equal waits share a chart, and `auto` is drawn among the sleepers. */
static void add_to_line(struct sheet *sheet, const struct kind *kind, const json_t *result,
                        const double point[2])
{
    if (point[0] <= 0 || point[1] <= 0)
        return;
    json_t *label = checked(json_sprintf("%s%s", text_at(result, "subject"),
                                         text_is(result, "wait", "auto") ? ", auto" : ""));
    const char *wait = text_is(result, "wait", "spin") ? "spin" : "sleep";
    struct cell measure =
        cell_of("%s%s", sheet->sweeps_size && kind->x != UNIT_BYTES ? USUAL_FRAME ". " : "",
                measure_of(result));
    add_point(chart_for(sheet, kind, wait, measure.text), result, json_string_value(label), "",
              point);
    json_decref(label);
}

static void add_row(struct sheet *sheet, const struct kind *kind, const json_t *result,
                    const char *measure, const double point[2])
{
    add_point(chart_for(sheet, kind, "", measure), result, text_at(result, "subject"),
              text_at(result, "variant"), point);
}

static bool stands_for_its_sweep(const struct sheet *sheet, const json_t *result)
{
    return !sheet->sweeps_readers &&
           (!sheet->sweeps_size || text_is(result, "variant", USUAL_FRAME));
}

static void add_range(struct sheet *sheet, const struct kind *kind, const json_t *result,
                      const char *measure, const json_t *times)
{
    double p50 = number_at(times, "p50_ns"), p99 = number_at(times, "p99_ns");
    if (p50 > 0 && stands_for_its_sweep(sheet, result))
        add_row(sheet, kind, result, measure, (double[]){p50, p99 > p50 ? p99 : p50});
}

#define RANGE_NOTE "The dot is the median, and the bar ends at p99. Less is better."

static void draw_latency(struct sheet *sheet, const json_t *result)
{
    static const struct kind kind = {"latency", "latency", CHART_RANGES, UNIT_NS, 0, RANGE_NOTE};
    add_range(sheet, &kind, result, measure_of(result), result);
}

static void draw_whole_frame(struct sheet *sheet, const json_t *result)
{
    static const struct kind kind = {"whole", "whole frames", CHART_RANGES, UNIT_NS, 0, RANGE_NOTE};
    add_range(sheet, &kind, result, "With the pixel work. ", json_object_get(result, "whole"));
}

static void draw_curve(struct sheet *sheet, const json_t *result)
{
    static const struct kind kind = {"percentiles", "latency by percentile",
                                     CHART_LINES,   UNIT_ONE_IN,
                                     UNIT_NS,       "Lower is better."};
    if (!*measure_of(result) || !stands_for_its_sweep(sheet, result))
        return;
    const json_t *curve = json_object_get(result, "curve");
    for (size_t i = 0; i < json_array_size(curve); i++) {
        const json_t *point = json_array_get(curve, i);
        if (item_at(point, 0) > 0 && item_at(point, 0) < 100)
            add_to_line(sheet, &kind, result,
                        (double[]){100 / (100 - item_at(point, 0)), item_at(point, 1)});
    }
}

static void draw_sweep(struct sheet *sheet, const json_t *result)
{
    static const struct kind size = {"size",      "latency against size",
                                     CHART_LINES, UNIT_BYTES,
                                     UNIT_NS,     "The median; lower is better."},
                             fanout = {"readers",   "time against readers",
                                       CHART_LINES, UNIT_COUNT,
                                       UNIT_NS,     "The median; lower is better."};
    double p50 = number_at(result, "p50_ns");
    if (sheet->sweeps_size && !text_is(result, "subject", "floor"))
        add_to_line(sheet, &size, result, (double[]){number_at(result, "bytes"), p50});
    if (sheet->sweeps_readers)
        add_to_line(sheet, &fanout, result, (double[]){number_at(result, "readers"), p50});
}

static void draw_rate(struct sheet *sheet, const json_t *result)
{
    static const struct kind kind = {"rate",     "messages a second",
                                     CHART_BARS, UNIT_PER_SECOND,
                                     0,          "The median round. More is better."};
    if (number_at(result, "msgs_per_s") > 0)
        add_row(sheet, &kind, result, "", (double[]){number_at(result, "msgs_per_s"), 0});
}

/* A reader that spins takes all of its core, whatever the transport. */
static void draw_cpu(struct sheet *sheet, const json_t *result)
{
    static const struct kind kind = {
        "cpu",        "CPU", CHART_BARS,
        UNIT_PERCENT, 0,     "Share of one core, without pacing and pixel work. Less is better."};
    double percent = number_at(result, "transport_cpu_percent");
    if (percent > 0 && !text_is(result, "wait", "spin") && stands_for_its_sweep(sheet, result))
        add_row(sheet, &kind, result, "", (double[]){percent, 0});
}

/* The floor has one size of its own. */
static bool sweeps(const json_t *results, const char *key)
{
    const json_t *first = NULL, *result;
    for (size_t i = 0; (result = json_array_get(results, i)); i++) {
        if (text_is(result, "subject", "floor"))
            continue;
        if (!first)
            first = result;
        if (number_at(first, key) != number_at(result, key))
            return true;
    }
    return false;
}

static void draw_scenario(struct sheet *sheet)
{
    static void (*const drawings[])(struct sheet *, const json_t *) = {
        draw_latency, draw_whole_frame, draw_rate, draw_cpu, draw_sweep, draw_curve};
    size_t index;
    json_t *result;
    json_array_clear(sheet->results);
    json_array_foreach (json_object_get(sheet->report, "results"), index, result)
        if (text_is(result, "scenario", sheet->scenario) && !true_at(result, "reference") &&
            number_at(result, "jitter_percent") == 0)
            json_array_append(sheet->results, result);
    sheet->sweeps_size = sweeps(sheet->results, "bytes");
    sheet->sweeps_readers = sweeps(sheet->results, "readers");
    for (size_t i = 0; i < sizeof drawings / sizeof *drawings; i++)
        json_array_foreach (sheet->results, index, result)
            drawings[i](sheet, result);
}

json_t *charts_of(const json_t *report)
{
    struct sheet sheet = {.report = report, .charts = json_array(), .results = json_array()};
    const json_t *scenarios = json_object_get(report, "scenarios");
    for (size_t i = 0; i < json_array_size(scenarios); i++) {
        sheet.scenario = text_at(json_array_get(scenarios, i), "name");
        draw_scenario(&sheet);
    }
    json_decref(sheet.results);
    return checked(sheet.charts);
}

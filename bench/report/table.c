#include "bench/report/table.h"

#include "bench/report/fields.h"

#include <stdio.h>

/* Returned by value, so that several can be arguments of one printf. */
struct cell {
    char text[48];
};

static struct cell bytes_cell(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    struct cell cell;
    snprintf(cell.text, sizeof cell.text, "%.3g %s", bytes, units[unit]);
    return cell;
}

static struct cell time_cell(const json_t *result, const char *key)
{
    struct cell cell = {"-"};
    double ns = number_at(result, key);
    if (ns >= 1e6)
        snprintf(cell.text, sizeof cell.text, "%.1f ms", ns / 1e6);
    else if (ns >= 1e4)
        snprintf(cell.text, sizeof cell.text, "%.1f us", ns / 1e3);
    else if (json_object_get(result, key))
        snprintf(cell.text, sizeof cell.text, "%.0f ns", ns);
    return cell;
}

void table_print_setting(const json_t *report)
{
    const json_t *machine = json_object_get(report, "machine");
    const json_t *pinning = json_object_get(machine, "pinning");
    printf("%s%s%s, %.0f CPUs, Linux %s", text_at(machine, "cpu"),
           *text_at(machine, "cpu") ? ", " : "", text_at(machine, "architecture"),
           number_at(machine, "cpus"), text_at(machine, "kernel"));
    if (*text_at(machine, "governor"))
        printf(", governor %s", text_at(machine, "governor"));
    printf("\nWorkers on CPUs %.0f and %.0f%s, ", item_at(pinning, 0), item_at(pinning, 1),
           true_at(machine, "one_core") ? " (threads of one core)" : "");
    printf("%s priority", true_at(machine, "fifo") ? "real-time" : "ordinary");
    if (*text_at(machine, "fifo_refused"))
        printf(" (real-time was refused: %s)", text_at(machine, "fifo_refused"));
    printf(", beside %.0f busy processes\n\n", number_at(machine, "load"));

    const json_t *subjects = json_object_get(report, "subjects");
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        printf("  %-14s %s, %s\n", text_at(subject, "name"), text_at(subject, "version"),
               text_at(subject, "build"));
    }
    fflush(stdout);
}

static void print_heading(const struct scenario *scenario, const json_t *result)
{
    printf("\n%s: %s\n%zu rounds", scenario->name, scenario->summary,
           json_array_size(json_object_get(result, "rounds")));
    if (scenario->depth)
        printf(", streams' queue depth %u", scenario->depth);
    if (scenario->metric != METRIC_RATE)
        printf("; times are %s",
               text_is(result, "round_trip", "half") ? "half a round trip" : "a whole round trip");
    printf("\n\n  %-14s %-8s %-5s %8s", "subject", "exchange", "wait", "size");
    if (scenario->metric != METRIC_RATE)
        printf(" %8s %8s %8s %8s", "p50", "p99", "p99.9", "max");
    else
        printf(" %12s", "messages/s");
    printf(" %5s %5s %8s %9s %9s\n", "lost", "CPU", "daemons", "memory", "daemons");
}

static void print_result(const struct scenario *scenario, const json_t *result)
{
    printf("  %-14s %-8s %-5s %8s", text_at(result, "subject"), text_at(result, "exchange"),
           text_at(result, "wait"), bytes_cell(number_at(result, "bytes")).text);
    if (scenario->metric != METRIC_RATE)
        printf(" %8s %8s %8s %8s", time_cell(result, "p50_ns").text,
               time_cell(result, "p99_ns").text, time_cell(result, "p999_ns").text,
               time_cell(result, "max_ns").text);
    else
        printf(" %10.2f M", number_at(result, "msgs_per_s") / 1e6);
    printf(" %5.0f %4.0f%% %7.2f%% %9s %9s\n", number_at(result, "lost"),
           number_at(result, "cpu_percent"), number_at(result, "daemon_cpu_percent"),
           bytes_cell(number_at(result, "memory_bytes")).text,
           bytes_cell(number_at(result, "daemon_memory_bytes")).text);
}

void table_print_scenario(const json_t *report, const struct scenario *scenario)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0, printed = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!text_is(result, "scenario", scenario->name))
            continue;
        if (printed++ == 0)
            print_heading(scenario, result);
        print_result(scenario, result);
    }
    const json_t *skipped = json_object_get(report, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        const json_t *skip = json_array_get(skipped, i);
        if (text_is(skip, "scenario", scenario->name))
            printf("  %-14s skipped: %s\n", text_at(skip, "subject"), text_at(skip, "reason"));
    }
    fflush(stdout);
}

static struct cell against_cell(const json_t *target)
{
    struct cell cell;
    if (json_object_get(target, "against_exchange"))
        snprintf(cell.text, sizeof cell.text, "its own %s", text_at(target, "against_exchange"));
    else if (text_is(target, "against", text_at(target, "subject")))
        snprintf(cell.text, sizeof cell.text, "%.20s / %.20s",
                 bytes_cell(number_at(target, "bytes")).text,
                 bytes_cell(number_at(target, "against_bytes")).text);
    else
        snprintf(cell.text, sizeof cell.text, "%s", text_at(target, "against"));
    return cell;
}

static void print_target(const json_t *target)
{
    struct cell limit, ratio = {"-"}, spread = {"-"};
    bool slack = json_object_get(target, "slack_ns"), least = json_object_get(target, "at_least");
    int length = snprintf(limit.text, sizeof limit.text, "%s %gx",
                          least ? ">=" : "<=", number_at(target, least ? "at_least" : "at_most"));
    if (slack)
        snprintf(limit.text + length, sizeof limit.text - (size_t)length, " or +%g ns",
                 number_at(target, "slack_ns"));
    const char *verdict = "not measured";
    if (json_object_get(target, "ratio")) {
        verdict = true_at(target, "holds") ? "holds" : "MISSED";
        const json_t *quartiles = json_object_get(target, "quartiles");
        snprintf(spread.text, sizeof spread.text, "%.3g to %.3g", item_at(quartiles, 0),
                 item_at(quartiles, 1));
        length = snprintf(ratio.text, sizeof ratio.text, "%.3gx", number_at(target, "ratio"));
        if (slack)
            snprintf(ratio.text + length, sizeof ratio.text - (size_t)length, ", %+.0f ns",
                     number_at(target, "excess_ns"));
    }
    printf("  %-17s %-13s %-18s %-15s %-15s %-18s %s\n", text_at(target, "scenario"),
           text_at(target, "subject"), against_cell(target).text, ratio.text, spread.text,
           limit.text, verdict);
}

void table_print_targets(const json_t *report)
{
    const json_t *targets = json_object_get(report, "targets");
    if (json_array_size(targets) == 0)
        return;
    printf("\nTargets: each ratio is the median over rounds, of p50 or of messages/s\n\n");
    printf("  %-17s %-13s %-18s %-15s %-15s %s\n", "scenario", "subject", "against", "ratio",
           "quartiles", "target");
    for (size_t i = 0; i < json_array_size(targets); i++)
        print_target(json_array_get(targets, i));
}

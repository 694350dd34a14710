#include "bench/report/table.h"

#include "bench/report/fields.h"
#include "bench/report/targets.h"
#include "bench/report/units.h"

#include <stdio.h>

enum {
    COLUMNS = 100,
    NOTE_COLUMN = 21
};

/* A subject's name, and beside it two texts as one, broken at spaces. */
static void print_note(const char *subject, const char *lead, const char *text)
{
    int column = printf("  %-18s %s", subject, lead);
    for (; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > COLUMNS)
            column = printf("\n%*s", NOTE_COLUMN - 1, "") - 1;
        column += printf(" %.*s", length, text);
        text += length;
    }
    putchar('\n');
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
    printf("\nWorkers %s", json_array_size(pinning) ? "on CPUs " : "not pinned");
    for (size_t i = 0; i < json_array_size(pinning); i++)
        printf("%s%.0f", i ? "," : "", item_at(pinning, i));
    printf("%s, ", true_at(machine, "one_core") ? " (threads of one core)" : "");
    printf("%s priority", true_at(machine, "fifo") ? "real-time" : "ordinary");
    if (*text_at(machine, "fifo_refused"))
        printf(" (real-time was refused: %s)", text_at(machine, "fifo_refused"));
    printf(", beside %.0f busy processes\n\n", number_at(machine, "load"));

    const json_t *subjects = json_object_get(report, "subjects");
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        if (*text_at(subject, "version"))
            print_note(text_at(subject, "name"), cell_of("%s,", text_at(subject, "version")).text,
                       text_at(subject, "build"));
    }
    puts("\nCPU is of one core, daemons included; net CPU leaves out the pacing and the work on "
         "pixels.\n"
         "Memory is of all a subject's processes, which hold n variants open at once.");
    fflush(stdout);
}

static void print_columns(const struct series *series, const json_t *result, bool with_usage)
{
    printf("\n  %s\n  %-18s %-17s", series->caption, "subject", "variant");
    if (json_object_get(result, "msgs_per_s"))
        printf(" %12s", "messages/s");
    else
        printf(" %8s %8s %8s %8s", "p50", "p99", "p99.9", "max");
    if (with_usage)
        printf(" %5s %7s %8s /n", "lost", json_object_get(result, "cpu_rounds") ? "net CPU" : "CPU",
               "memory");
    putchar('\n');
}

static void print_row(const json_t *result, const json_t *figures, bool with_usage)
{
    printf("  %-18s %-17s", text_at(result, "subject"), text_at(result, "variant"));
    if (json_object_get(figures, "msgs_per_s"))
        printf(" %12.0f", number_at(figures, "msgs_per_s"));
    else
        printf(" %8s %8s %8s %8s", cell_at(figures, "p50_ns", time_cell).text,
               cell_at(figures, "p99_ns", time_cell).text,
               cell_at(figures, "p999_ns", time_cell).text,
               cell_at(figures, "max_ns", time_cell).text);
    const char *cpu =
        json_object_get(result, "cpu_rounds") ? "transport_cpu_percent" : "cpu_percent";
    if (with_usage)
        printf(" %5.0f %7s %8s /%.0f", number_at(result, "lost"),
               cell_at(result, cpu, percent_cell).text,
               cell_at(result, "memory_bytes", bytes_cell).text,
               number_at(result, "memory_variants"));
    putchar('\n');
}

static void print_series(const json_t *report, const struct scenario *scenario,
                         const struct series *series)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0, printed = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!text_is(result, "scenario", scenario->name) ||
            (scenario->from_cold && !text_is(result, "variant", series->key)))
            continue;
        bool nested = series->key && !scenario->from_cold;
        if (printed++ == 0) {
            size_t rounds = (size_t)number_at(result, "full_rounds");
            if (series == scenario->series)
                printf("%zu round%s\n", rounds, rounds == 1 ? "" : "s");
            print_columns(series, result, !series->key);
        }
        print_row(result, nested ? json_object_get(result, series->key) : result, !series->key);
    }
}

static void print_targets(const json_t *report, const struct scenario *scenario)
{
    const json_t *targets = json_object_get(report, "targets");
    for (size_t i = 0, printed = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (!text_is(target, "scenario", scenario->name))
            continue;
        if (printed++ == 0)
            printf("\n  %-18s %-38s %-11s %s\n", "target for", "figure", "limit",
                   "median (quartiles)");
        printf("  %-18s %-38s %-11s ", text_at(target, "subject"), text_at(target, "what"),
               text_at(target, "limit"));
        if (json_object_get(target, "holds"))
            printf("%-20s %s\n", text_at(target, "measured"), target_verdict(target));
        else
            puts(text_at(target, "measured"));
    }
}

void table_print_scenario(const json_t *report, const struct scenario *scenario)
{
    printf("\n%s: %s\n", scenario->name, scenario->summary);
    for (size_t i = 0; i < MAX_SERIES && scenario->series[i].tally; i++)
        print_series(report, scenario, &scenario->series[i]);
    const json_t *skipped = json_object_get(report, "skipped");
    for (size_t i = 0, printed = 0; i < json_array_size(skipped); i++) {
        const json_t *skip = json_array_get(skipped, i);
        if (!text_is(skip, "scenario", scenario->name))
            continue;
        if (printed++ == 0)
            putchar('\n');
        print_note(text_at(skip, "subject"), "skipped:", text_at(skip, "reason"));
    }
    print_targets(report, scenario);
    if (scenario_was_disturbed(report, scenario->name))
        puts("\n  " DISTURBED_NOTE);
    fflush(stdout);
}

void table_print_verdicts(const json_t *report)
{
    struct verdicts count = targets_count(report, NULL);
    if (count.held + count.missed + count.unmeasured)
        printf("\nTargets: %zu held, %zu missed, %zu not measured\n", count.held, count.missed,
               count.unmeasured);
    if (count.noisy)
        printf("Of those, %zu " NOISE_NOTE "; try --settle\n", count.noisy);
}

#include "bench/report/compare.h"

#include "bench/harness/process.h"
#include "bench/report/fields.h"
#include "bench/report/statistics.h"
#include "bench/report/units.h"
#include "bench/subjects/subject.h"

#include <math.h>
#include <stdlib.h>

#define LIKE_FLOORS 1.3 /* the highest of a placement over its lowest */
#define LEAST_CHANGE 1.1

enum {
    OLD,
    NEW,
    FEWEST_ROUNDS = 3 /* of each run, in a placement */
};

struct round {
    double floor, value;
    int run;
};

/* Logarithms of each round's figure over the old run's median in its placement. */
struct ratios {
    double *of[2];
    size_t count[2];
    double old_median; /* in the placement that has most of the new rounds */
    size_t most;
};

struct tally {
    size_t compared, regressions, unlike, absent;
};

static const json_t *find(const json_t *report, const json_t *like, const char *subject,
                          const char *key, const char *value)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (text_is(result, "scenario", text_at(like, "scenario")) &&
            text_is(result, "subject", subject) && text_is(result, key, value))
            return result;
    }
    return NULL;
}

/* The variant of `custom` does not tell all that its flags chose. */
static bool is_same_work(const json_t *old, const json_t *new)
{
    static const char *const keys[] = {"bytes", "readers", "rate_hz", "jitter_percent", "depth"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (number_at(old, keys[i]) != number_at(new, keys[i]))
            return false;
    return text_is(old, "measures", text_at(new, "measures")) &&
           text_is(old, "contract", text_at(new, "contract"));
}

/* In a scenario with no spinning floor, all rounds are of one placement. */
static size_t list_rounds(struct round *rounds, const json_t *report, const json_t *result, int run)
{
    const json_t *floors = json_object_get(find(report, result, "floor", "wait", "spin"), "rounds");
    const json_t *values = json_object_get(result, "rounds");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(values); i++)
        if (item_at(values, i) > 0)
            rounds[count++] = (struct round){fabs(item_at(floors, i)), item_at(values, i), run};
    return count;
}

static int compare_floors(const void *left, const void *right)
{
    const struct round *a = left, *b = right;
    return (a->floor > b->floor) - (a->floor < b->floor);
}

static void add_placement(struct ratios *ratios, const struct round *rounds, size_t count)
{
    double *values[] = {ratios->of[OLD] + ratios->count[OLD], ratios->of[NEW] + ratios->count[NEW]};
    size_t counts[] = {0, 0};
    for (size_t i = 0; i < count; i++)
        values[rounds[i].run][counts[rounds[i].run]++] = rounds[i].value;
    if (counts[OLD] < FEWEST_ROUNDS || counts[NEW] < FEWEST_ROUNDS)
        return;
    double old_median = median(values[OLD], counts[OLD]);
    if (counts[NEW] > ratios->most) {
        ratios->most = counts[NEW];
        ratios->old_median = old_median;
    }
    for (int run = OLD; run <= NEW; run++) {
        for (size_t i = 0; i < counts[run]; i++)
            values[run][i] = log(values[run][i] / old_median);
        ratios->count[run] += counts[run];
    }
}

/* The caller frees both lists. */
static struct ratios ratios_of(const json_t *const reports[2], const json_t *const results[2])
{
    size_t room = 1 + json_array_size(json_object_get(results[OLD], "rounds")) +
                  json_array_size(json_object_get(results[NEW], "rounds"));
    struct round *rounds = allocate(room, sizeof *rounds);
    size_t count = list_rounds(rounds, reports[OLD], results[OLD], OLD);
    count += list_rounds(rounds + count, reports[NEW], results[NEW], NEW);
    qsort(rounds, count, sizeof *rounds, compare_floors);
    struct ratios ratios = {.of = {allocate(room, sizeof(double)), allocate(room, sizeof(double))}};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rounds[end].floor <= rounds[first].floor * LIKE_FLOORS)
            end++;
        add_placement(&ratios, rounds + first, end - first);
    }
    free(rounds);
    return ratios;
}

/* Between the quartiles. */
static double spread(double *values, size_t count)
{
    median(values, count);
    return percentile(values, count, 750) - percentile(values, count, 250);
}

/* Pads by characters, and keeps a file's control codes from the terminal. */
static void print_cell(FILE *file, const char *text, int width)
{
    int shown = 0;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        bool is_c1 = next[0] == 0xC2 && next[1] < 0xA0;
        fputc(*next < ' ' || *next == 0x7F || is_c1 ? '?' : *next, file);
        shown += (*next & 0xC0) != 0x80;
        next += is_c1;
    }
    fprintf(file, "%*s", shown < width ? width - shown : 1, "");
}

static void print_row(FILE *file, const char *const cells[8])
{
    static const int widths[] = {18, 19, 22, 10, 10, 8, 7};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        print_cell(file, cells[i], widths[i]);
    fprintf(file, "%s\n", cells[7]);
}

static void compare_result(FILE *file, const json_t *const reports[2],
                           const json_t *const results[2], struct tally *tally)
{
    const json_t *result = results[NEW];
    struct ratios ratios = ratios_of(reports, results);
    struct cell old = {"-"}, new = {"-"}, change = {"-"}, noise = {"-"};
    const char *verdict = "no like rounds";
    bool worse = false;
    if (ratios.most) {
        bool is_rate = json_object_get(result, "msgs_per_s");
        double shift = median(ratios.of[NEW], ratios.count[NEW]);
        double scatter =
            (spread(ratios.of[OLD], ratios.count[OLD]) + spread(ratios.of[NEW], ratios.count[NEW]));
        bool changed = fabs(shift) > fmax(scatter, log(LEAST_CHANGE));
        worse = changed && (shift > 0) != is_rate;
        verdict = worse ? "REGRESSION" : changed ? "better" : "same";
        old = (is_rate ? rate_cell : time_cell)(ratios.old_median);
        new = (is_rate ? rate_cell : time_cell)(ratios.old_median * exp(shift));
        change = cell_of("%+.0f%%", expm1(shift) * 100);
        noise = cell_of("%.0f%%", expm1(scatter) * 100);
    }
    if (number_at(result, "lost") > 0 && number_at(results[OLD], "lost") == 0) {
        worse = true;
        verdict = "REGRESSION: it lost messages";
    }
    ++*(ratios.most || worse ? &tally->compared : &tally->unlike);
    tally->regressions += worse;
    print_row(file, (const char *[]){text_at(result, "scenario"), text_at(result, "subject"),
                                     text_at(result, "variant"), old.text, new.text, change.text,
                                     noise.text, verdict});
    free(ratios.of[OLD]);
    free(ratios.of[NEW]);
}

/* A peer may be missing from a machine, but a transport of ridl's that stopped running is a fault.
 */
static void compare_skipped(FILE *file, const json_t *old, const json_t *skip, struct tally *tally)
{
    const char *scenario = text_at(skip, "scenario"), *subject = text_at(skip, "subject");
    if (!find(old, skip, subject, "subject", subject))
        return;
    tally->compared += is_ridl(subject);
    tally->regressions += is_ridl(subject);
    print_row(file, (const char *[]){scenario, subject, "", "-", "-", "-", "-",
                                     is_ridl(subject) ? "REGRESSION: it is skipped" : "skipped"});
}

static void print_other_settings(FILE *file, const json_t *old, const json_t *new)
{
    static const char *const keys[] = {"cpu",     "kernel", "cpus", "governor",
                                       "pinning", "load",   "fifo"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const json_t *before = json_object_get(json_object_get(old, "machine"), keys[i]);
        const json_t *after = json_object_get(json_object_get(new, "machine"), keys[i]);
        if (before != after && !json_equal(before, after))
            fprintf(file, "The runs differ in the machine's \"%s\".\n", keys[i]);
    }
}

bool compare_reports(FILE *file, const json_t *old, const json_t *new)
{
    fprintf(file, "\nChanges in p50 or messages/s, between rounds with a like floor\n\n");
    print_row(file, (const char *[]){"scenario", "subject", "variant", "old", "new", "change",
                                     "noise", "verdict"});
    struct tally tally = {0};
    const json_t *results = json_object_get(new, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (text_is(result, "subject", "floor"))
            continue;
        const json_t *earlier =
            find(old, result, text_at(result, "subject"), "variant", text_at(result, "variant"));
        if (earlier && is_same_work(earlier, result))
            compare_result(file, (const json_t *[]){old, new}, (const json_t *[]){earlier, result},
                           &tally);
        else
            tally.absent++;
    }
    const json_t *skipped = json_object_get(new, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++)
        compare_skipped(file, old, json_array_get(skipped, i), &tally);
    fputc('\n', file);
    print_other_settings(file, old, new);
    fprintf(
        file,
        "Regressions: %zu of %zu compared. With no like rounds: %zu. Not in the old run: %zu.\n",
        tally.regressions, tally.compared, tally.unlike, tally.absent);
    return tally.compared > 0 && tally.regressions == 0;
}

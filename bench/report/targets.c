#include "bench/report/targets.h"

#include "bench/harness/process.h"
#include "bench/report/fields.h"
#include "bench/report/statistics.h"

#include <stdlib.h>

#define OUR_PREFIX "ridl/"

/* Two results, compared round by round: figures of different rounds are never divided. */
struct comparison {
    const json_t *ours, *theirs;
    double ratio, lower_quartile, upper_quartile;
    double excess; /* the median difference */
    bool holds;
};

static bool within(const struct target *target, enum metric metric, double ours, double theirs)
{
    if (metric == METRIC_RATE)
        return ours >= target->limit * theirs;
    return ours <= target->limit * theirs ||
           (target->slack_ns > 0 && ours <= theirs + target->slack_ns);
}

static struct comparison compare(const struct target *target, enum metric metric,
                                 const json_t *ours, const json_t *theirs)
{
    const json_t *our_rounds = json_object_get(ours, "rounds");
    const json_t *their_rounds = json_object_get(theirs, "rounds");
    size_t count = json_array_size(our_rounds), met = 0;
    double *ratios = allocate(2 * count, sizeof *ratios), *differences = ratios + count;
    for (size_t i = 0; i < count; i++) {
        double a = item_at(our_rounds, i);
        double b = item_at(their_rounds, i);
        ratios[i] = a / b;
        differences[i] = a - b;
        met += within(target, metric, a, b);
    }
    struct comparison comparison = {.ours = ours, .theirs = theirs};
    comparison.ratio = median(ratios, count);
    comparison.lower_quartile = percentile(ratios, count, 250);
    comparison.upper_quartile = percentile(ratios, count, 750);
    comparison.excess = median(differences, count);
    /* The median round meets a limit just when most rounds do. */
    comparison.holds = 2 * met > count && number_at(ours, "lost") == 0;
    free(ratios);
    return comparison;
}

static bool belongs(const json_t *result, const struct scenario *scenario, const char *subject)
{
    return text_is(result, "scenario", scenario->name) && text_is(result, "subject", subject);
}

/* Of all pairs of sizes, the one that is furthest from the target. */
static struct comparison worst_pair(const struct scenario *scenario, const struct target *target,
                                    const char *subject, const json_t *results)
{
    struct comparison worst = {0};
    bool all_hold = true;
    double sign = scenario->metric == METRIC_RATE ? -1 : 1;
    for (size_t i = 0; i < json_array_size(results); i++) {
        for (size_t j = 0; j < json_array_size(results); j++) {
            const json_t *ours = json_array_get(results, i), *theirs = json_array_get(results, j);
            if (i == j || !belongs(ours, scenario, subject) ||
                !belongs(theirs, scenario, target->against ? target->against : subject) ||
                true_at(ours, "reference") || true_at(theirs, "reference") != target->reference)
                continue;
            struct comparison pair = compare(target, scenario->metric, ours, theirs);
            all_hold &= pair.holds;
            if (!worst.ours || sign * pair.ratio > sign * worst.ratio)
                worst = pair;
        }
    }
    worst.holds = all_hold;
    return worst;
}

static json_t *judge(const struct scenario *scenario, const struct target *target,
                     const char *subject, const json_t *results)
{
    bool rate = scenario->metric == METRIC_RATE;
    json_t *verdict = checked(
        json_pack("{ss ss ss ss sf}", "scenario", scenario->name, "subject", subject, "against",
                  target->against ? target->against : subject, "metric",
                  rate ? "msgs_per_s" : "p50_ns", rate ? "at_least" : "at_most", target->limit));
    if (target->slack_ns > 0)
        json_object_set_new(verdict, "slack_ns", json_real(target->slack_ns));
    struct comparison worst = worst_pair(scenario, target, subject, results);
    if (!worst.ours)
        return verdict;
    json_object_update_new(verdict, json_pack("{sO sO sf s[ff] sb}", "bytes",
                                              json_object_get(worst.ours, "bytes"), "against_bytes",
                                              json_object_get(worst.theirs, "bytes"), "ratio",
                                              worst.ratio, "quartiles", worst.lower_quartile,
                                              worst.upper_quartile, "holds", worst.holds));
    if (target->reference)
        json_object_set(verdict, "against_exchange", json_object_get(worst.theirs, "exchange"));
    if (target->slack_ns > 0)
        json_object_set_new(verdict, "excess_ns", json_real(worst.excess));
    return verdict;
}

void targets_judge(const struct scenario *scenario, json_t *report)
{
    const json_t *results = json_object_get(report, "results");
    const char *previous = "";
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *subject = text_at(result, "subject");
        if (!text_is(result, "scenario", scenario->name) || strcmp(subject, previous) == 0 ||
            strncmp(subject, OUR_PREFIX, strlen(OUR_PREFIX)) != 0)
            continue;
        previous = subject;
        for (size_t t = 0; t < MAX_TARGETS && scenario->targets[t].limit > 0; t++)
            json_array_append_new(json_object_get(report, "targets"),
                                  judge(scenario, &scenario->targets[t], subject, results));
    }
}

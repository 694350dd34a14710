#include "bench/report/targets.h"

#include "bench/report/fields.h"
#include "bench/report/statistics.h"
#include "bench/report/units.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_SPINNING_PERCENT = 80,
    FEWEST_CLEAR_ROUNDS = 3,
    CLEAR_VARIANCES = 6 /* tossed coins stray so far from even about one time in seventy */
};

static const struct {
    const char *metric, *label;
    const char *part;   /* of the result; NULL: itself */
    const char *rounds; /* NULL: there is only a total, under `metric` */
} figures[] = {
    [FIGURE_P50] = {"p50_ns", "p50", NULL, "rounds"},
    [FIGURE_P99] = {"p99_ns", "p99", NULL, "rounds_p99"},
    [FIGURE_WHOLE] = {"whole_p50_ns", "whole", "whole", "rounds"},
    [FIGURE_CPU] = {"transport_cpu_percent", "CPU", NULL, "cpu_rounds"},
    [FIGURE_RATE] = {"msgs_per_s", "rate", NULL, "rounds"},
    [FIGURE_LOST] = {"lost", "lost", NULL, NULL},
};

/* Two results, compared round by round: figures of different rounds are never divided. */
struct comparison {
    const json_t *ours, *theirs;                  /* no `theirs` for a limit on the figure itself */
    double value, lower_quartile, upper_quartile; /* of the ratio, or else of the figure */
    double excess;                                /* the median difference */
    size_t rounds;
    bool holds;
    bool noisy; /* another run may give the other verdict */
};

/* All the pairs of one target. */
struct judgement {
    struct comparison worst;
    json_t *noisy; /* the results of the noisy ones */
    bool clear_miss;
};

static bool within(const struct target *target, double ours, double theirs)
{
    if (target->figure == FIGURE_RATE)
        return ours >= target->limit * theirs;
    return ours <= target->limit * theirs ||
           (target->slack_ns > 0 && ours <= theirs + target->slack_ns);
}

static const json_t *rounds_of(const json_t *result, enum figure figure)
{
    const char *part = figures[figure].part;
    return json_object_get(part ? json_object_get(result, part) : result, figures[figure].rounds);
}

/* A verdict is clear if far more rounds agree on it than coins would. A few rounds will do, if
 * they all lie further from the limit than from each other. */
static bool is_clear(double limit, const double *sorted, size_t count, size_t met)
{
    double lead = 2 * (double)met - (double)count, least = sorted[0], most = sorted[count - 1];
    if (lead * lead >= CLEAR_VARIANCES * (double)count)
        return true;
    return count >= FEWEST_CLEAR_ROUNDS && (met == 0 || met == count) &&
           fmax(limit / most, least / limit) > most / least;
}

static struct comparison compare(const struct target *target, const json_t *ours,
                                 const json_t *theirs)
{
    struct comparison comparison = {.ours = ours, .theirs = theirs};
    double lost = number_at(ours, "lost");
    if (target->figure == FIGURE_LOST) {
        comparison.value = lost;
        comparison.holds = lost == 0;
        return comparison;
    }
    const json_t *our_rounds = rounds_of(ours, target->figure);
    size_t count = json_array_size(our_rounds), met = 0;
    if (theirs && json_array_size(rounds_of(theirs, target->figure)) < count)
        count = json_array_size(rounds_of(theirs, target->figure));
    if (count == 0)
        return (struct comparison){0};
    struct samples ratios = {0}, differences = {0};
    for (size_t i = 0; i < count; i++) {
        double a = item_at(our_rounds, i);
        double b = theirs ? item_at(rounds_of(theirs, target->figure), i) : 1;
        samples_add(&ratios, a / (b > 0 ? b : 1e-9)); /* JSON has no infinity */
        samples_add(&differences, a - b);
        met += within(target, a, b);
    }
    comparison.value = median(ratios.values, count);
    /* Of two middle rounds the worse, as in the verdict. For a rate it is already so. */
    if (target->figure != FIGURE_RATE)
        comparison.value = ratios.values[count / 2];
    comparison.lower_quartile = percentile(ratios.values, count, 250);
    comparison.upper_quartile = percentile(ratios.values, count, 750);
    comparison.excess = median(differences.values, count);
    /* The median round meets a limit just when most rounds do. */
    comparison.holds = 2 * met > count && lost == 0;
    comparison.noisy = lost == 0 && !is_clear(target->limit, ratios.values, count, met);
    comparison.rounds = count;
    free(ratios.values);
    free(differences.values);
    return comparison;
}

static bool is_opponent(const struct target *target, const json_t *ours, const json_t *theirs)
{
    if (ours == theirs || !text_is(theirs, "scenario", text_at(ours, "scenario")))
        return false;
    const char *variant =
        target->against_variant ? target->against_variant : text_at(ours, "variant");
    if (strcmp(variant, ANY_OTHER) != 0 && !text_is(theirs, "variant", variant))
        return false;
    const char *subject = text_at(theirs, "subject");
    if (strcmp(target->against, ITSELF) == 0)
        return text_is(ours, "subject", subject);
    if (strcmp(target->against, BEST_PEER) == 0)
        return !is_ridl(subject) && strcmp(subject, "floor") != 0;
    return strcmp(target->against, ANY_SUBJECT) == 0 || strcmp(target->against, subject) == 0;
}

static bool is_judged(const struct scenario *scenario, const struct target *target,
                      const char *subject, const json_t *result)
{
    return text_is(result, "scenario", scenario->name) && text_is(result, "subject", subject) &&
           (!target->variant || text_is(result, "variant", target->variant));
}

/* One that misses is worse than any that holds. */
static void weigh(const struct target *target, struct judgement *judgement, json_t *ours,
                  json_t *theirs)
{
    struct comparison pair = compare(target, ours, theirs), *worst = &judgement->worst;
    if (pair.noisy) {
        json_array_append(judgement->noisy, ours);
        json_array_append(judgement->noisy, theirs ? theirs : ours);
    }
    judgement->clear_miss |= pair.ours && !pair.holds && !pair.noisy;
    double sign = target->figure == FIGURE_RATE ? -1 : 1;
    bool further = sign * pair.value > sign * worst->value;
    if (pair.ours && (!worst->ours || (pair.holds == worst->holds ? further : worst->holds)))
        *worst = pair;
}

static struct cell ratio_cell(double ratio)
{
    return cell_of("%.*f", (ratio < 0.1) + (ratio < 10) + (ratio < 100), ratio);
}

static struct cell figure_cell(const struct target *target, double value)
{
    if (target->against)
        return cell_of("%sx", ratio_cell(value).text);
    if (target->figure == FIGURE_LOST)
        return cell_of("%.0f", value);
    return target->figure == FIGURE_CPU ? percent_cell(value) : time_cell(value);
}

/* As "auto: p50 / zeromq sleep". */
static struct cell what_cell(const struct target *target, const char *subject, const char *variant,
                             const char *against, const char *against_variant)
{
    struct cell what =
        cell_of("%s%s%s", variant, *variant ? ": " : "", figures[target->figure].label);
    if (!against)
        return what;
    if (strcmp(against, subject) == 0)
        against = "its";
    if (strcmp(against_variant, variant) == 0 || !*against_variant)
        return cell_of("%s / %s", what.text, against);
    return cell_of("%s / %s %.*s", what.text, against, (int)strcspn(against_variant, ","),
                   against_variant);
}

static void describe_outcome(const struct target *target, const struct comparison *worst,
                             json_t *verdict)
{
    struct cell measured = figure_cell(target, worst->value);
    json_object_set_new(verdict, "holds", json_boolean(worst->holds));
    json_object_set_new(verdict, worst->theirs ? "ratio" : "value", json_real(worst->value));
    if (worst->rounds)
        json_object_set_new(verdict, "rounds", json_integer((json_int_t)worst->rounds));
    if (worst->theirs)
        json_object_set_new(verdict, "quartiles",
                            json_pack("[ff]", worst->lower_quartile, worst->upper_quartile));
    if (target->slack_ns > 0)
        json_object_set_new(verdict, "excess_ns", json_real(worst->excess));
    if (target->figure != FIGURE_LOST && number_at(worst->ours, "lost") > 0)
        measured = cell_of("%s, lost %.0f", measured.text, number_at(worst->ours, "lost"));
    else if (target->slack_ns > 0)
        measured = cell_of("%s, %+.0f ns", measured.text, worst->excess);
    else if (worst->theirs)
        measured = cell_of("%s (%s-%s)", measured.text, ratio_cell(worst->lower_quartile).text,
                           ratio_cell(worst->upper_quartile).text);
    json_object_set_new(verdict, "measured", json_string(measured.text));
}

static json_t *describe(const struct scenario *scenario, const struct target *target,
                        const char *subject, const struct comparison *worst)
{
    const char *variant = target->variant ? target->variant : "";
    const char *against = target->against;
    const char *against_variant = target->against_variant ? target->against_variant : variant;
    if (worst->ours && (target->figure != FIGURE_LOST || !worst->holds))
        variant = text_at(worst->ours, "variant");
    if (worst->theirs) {
        against = text_at(worst->theirs, "subject");
        against_variant = text_at(worst->theirs, "variant");
    } else if (against && strcmp(against, ITSELF) == 0) {
        against = subject;
    }
    bool least = target->figure == FIGURE_RATE;
    struct cell limit =
        against ? cell_of("%.3gx", target->limit) : figure_cell(target, target->limit);
    limit = target->slack_ns > 0 ? cell_of("%s or +%g", limit.text, target->slack_ns)
                                 : cell_of("%s %s", least ? ">=" : "<=", limit.text);
    /* clang-format off */
    json_t *verdict = json_pack(
        "{ss ss ss ss ss* ss* sf ss ss ss}",
        "scenario", scenario->name,
        "subject", subject,
        "variant", variant,
        "metric", figures[target->figure].metric,
        "against", against,
        "against_variant", against ? against_variant : NULL,
        least ? "at_least" : "at_most", target->limit,
        "what", what_cell(target, subject, variant, against, against_variant).text,
        "limit", limit.text,
        "measured", "not measured");
    /* clang-format on */
    if (target->slack_ns > 0)
        json_object_set_new(verdict, "slack_ns", json_real(target->slack_ns));
    if (worst->ours)
        describe_outcome(target, worst, verdict);
    return verdict;
}

static void judge(const struct scenario *scenario, const struct target *target, const char *subject,
                  json_t *report, json_t *unsettled)
{
    const json_t *results = json_object_get(report, "results");
    bool idle = target->loaded && number_at(json_object_get(report, "machine"), "load") == 0;
    struct judgement judgement = {.noisy = json_array()};
    bool ran = false;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *ours = json_array_get(results, i);
        if (!is_judged(scenario, target, subject, ours))
            continue;
        ran = true;
        if (!target->against)
            weigh(target, &judgement, ours, NULL);
        for (size_t j = 0; target->against && !idle && j < json_array_size(results); j++)
            if (is_opponent(target, ours, json_array_get(results, j)))
                weigh(target, &judgement, ours, json_array_get(results, j));
    }
    bool noisy = json_array_size(judgement.noisy) > 0 && !judgement.clear_miss;
    if (noisy && unsettled)
        json_array_extend(unsettled, judgement.noisy);
    json_decref(judgement.noisy);
    if (!ran)
        return;
    json_t *verdict = describe(scenario, target, subject, &judgement.worst);
    if (judgement.worst.ours)
        json_object_set_new(verdict, "within_noise", json_boolean(noisy));
    if (idle)
        json_object_set_new(verdict, "measured", json_string("needs --load 4"));
    json_array_append_new(json_object_get(report, "targets"), verdict);
}

void targets_judge(const struct scenario *scenario, json_t *report, json_t *unsettled)
{
    static const char *const ring[] = {"ridl/iceoryx", "ridl/shm"};
    const struct target *first = scenario->targets, *end = first;
    while (end && (end->limit > 0 || end->figure == FIGURE_LOST))
        end++;
    for (size_t i = 0; i < sizeof ring / sizeof *ring; i++)
        for (const struct target *target = first; target != end; target++)
            if (!target->subject)
                judge(scenario, target, ring[i], report, unsettled);
    for (const struct target *target = first; target != end; target++)
        if (target->subject)
            judge(scenario, target, target->subject, report, unsettled);
}

const char *target_verdict(const json_t *target)
{
    if (!json_object_get(target, "holds"))
        return "";
    if (true_at(target, "within_noise"))
        return true_at(target, "holds") ? "holds?" : "missed?";
    return true_at(target, "holds") ? "holds" : "MISSED";
}

struct verdicts targets_count(const json_t *report, const char *scenario)
{
    struct verdicts count = {0};
    const json_t *targets = json_object_get(report, "targets"), *target;
    for (size_t i = 0; (target = json_array_get(targets, i)); i++) {
        if (scenario && !text_is(target, "scenario", scenario))
            continue;
        const json_t *holds = json_object_get(target, "holds");
        ++*(!holds ? &count.unmeasured : json_is_true(holds) ? &count.held : &count.missed);
        count.noisy += true_at(target, "within_noise");
    }
    return count;
}

/* A spinning floor keeps its reader's CPU busy, and unless it is paced its sender's too. */
bool scenario_was_disturbed(const json_t *report, const char *scenario)
{
    if (number_at(json_object_get(report, "machine"), "load") > 0)
        return false;
    const json_t *results = json_object_get(report, "results"), *result;
    for (size_t i = 0; (result = json_array_get(results, i)); i++) {
        if (!text_is(result, "scenario", scenario) || !text_is(result, "subject", "floor") ||
            !text_is(result, "wait", "spin"))
            continue;
        bool paced = json_object_get(result, "cpu_rounds");
        if (number_at(result, "cpu_percent") < (paced ? 1 : 2) * LEAST_SPINNING_PERCENT)
            return true;
    }
    return false;
}

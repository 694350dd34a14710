#include "bench/command.h"

#include "bench/harness/process.h"
#include "bench/harness/run.h"
#include "bench/options.h"
#include "bench/report/table.h"
#include "bench/report/targets.h"

static const struct scenario *const scenarios[] = {
    &pose_pingpong, &depth_pingpong,  &pose_throughput,   &pose_1khz, &depth_30hz,
    &depth_fanout,  &query_roundtrip, &command_roundtrip, &pipeline,  &startup};

enum {
    SCENARIO_COUNT = sizeof scenarios / sizeof scenarios[0],
    FEWEST_FULL_ROUNDS = 3,
    MOST_ROUNDS = 1001,
    MOST_QUICK_ROUNDS = 51,
    QUICK_SECONDS = 3
};

static json_t *new_report(const struct run *run)
{
    json_t *subjects = json_array();
    for (size_t i = 0; i < run->subject_count; i++) {
        const struct subject *subject = run->subjects[i];
        json_array_append_new(subjects, json_pack("{ss ss* ss* ss*}", "name", subject->name,
                                                  "version", subject->version, "build",
                                                  subject->build, "settings", subject->settings));
    }
    return checked(json_pack("{so so s[] s[] s[] s[]}", "machine", machine_describe(run->machine),
                             "subjects", subjects, "scenarios", "results", "skipped", "targets"));
}

static size_t count_outcomes(const json_t *report)
{
    return json_array_size(json_object_get(report, "results")) +
           json_array_size(json_object_get(report, "skipped"));
}

static void add_scenario(const struct run *run, const struct scenario *scenario, json_t *report,
                         bool table)
{
    size_t before = count_outcomes(report);
    run_scenario(run, scenario, report);
    if (count_outcomes(report) == before)
        return;
    json_array_append_new(
        json_object_get(report, "scenarios"),
        json_pack("{ss ss}", "name", scenario->name, "summary", scenario->summary));
    targets_judge(scenario, report, NULL);
    if (table)
        table_print_scenario(report, scenario);
}

static json_t *run_scenarios(const struct options *options, struct run *run)
{
    bool table = !outputs_take_stdout(&options->outputs);
    const struct scenario *custom = options->custom ? custom_scenario(&options->workload) : NULL;
    run->folder = process_guard();
    json_t *report = new_report(run);
    if (table)
        table_print_setting(report);
    if (custom)
        add_scenario(run, custom, report, table);
    for (size_t i = 0; !custom && i < SCENARIO_COUNT; i++)
        if (menu_has(&options->scenarios, i))
            add_scenario(run, scenarios[i], report, table);
    if (json_array_size(json_object_get(report, "scenarios")) == 0)
        die("nothing ran: none of these subjects has these scenarios with that --wait");
    if (table)
        table_print_verdicts(report);
    return report;
}

static void plan_rounds(const struct options *options, struct run *run)
{
    bool full = !options->quick && options->seconds == 0 && !options->rounds;
    run->settle_seconds = full || options->settle_seconds > 0 ? options->settle_seconds : 0;
    if (options->rounds) {
        run->fewest_rounds = run->most_rounds = options->rounds;
        return;
    }
    run->fewest_rounds = full ? FEWEST_FULL_ROUNDS : 1;
    run->most_rounds = options->quick ? MOST_QUICK_ROUNDS : MOST_ROUNDS;
    run->seconds = options->quick ? QUICK_SECONDS : full ? -1 : options->seconds;
}

static json_t *measure(struct options *options, const struct subject *const subjects[])
{
    machine_claim(&options->machine);
    const struct subject *chosen[MAX_NAMES];
    struct run run = {.subjects = chosen, .machine = &options->machine, .waits = options->waits};
    plan_rounds(options, &run);
    /* No round's figures can be read without its floor. */
    for (size_t i = 0; i < options->subjects.count; i++)
        if (menu_has(&options->subjects, i) || subjects[i] == &floor_subject)
            chosen[run.subject_count++] = subjects[i];
    return run_scenarios(options, &run);
}

int bench_command(int argc, char **argv, const struct subject *const subjects[], size_t count)
{
    struct options options = {.scenarios = {.noun = "scenario", .count = SCENARIO_COUNT},
                              .subjects = {.noun = "subject", .count = count}};
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        options.scenarios.names[i] = scenarios[i]->name;
    for (size_t i = 0; i < count; i++)
        options.subjects.names[i] = subjects[i]->name;
    options_parse(argc, argv, &options);

    outputs_prepare(&options.outputs, options.from);
    json_t *report = options.from ? report_load(options.from) : measure(&options, subjects);
    int status = outputs_finish(&options.outputs, report);
    json_decref(report);
    return status;
}

#include "bench/command.h"

#include "bench/harness/process.h"
#include "bench/harness/run.h"
#include "bench/report/table.h"
#include "bench/report/targets.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct scenario *const scenarios[] = {
    &pose_pingpong, &depth_pingpong, &pose_throughput, &query_roundtrip, &command_roundtrip};

enum {
    SCENARIO_COUNT = sizeof scenarios / sizeof scenarios[0],
    MAX_NAMES = 64,
    MAX_LOAD = 256,
    FULL_ROUNDS = 1001,
    FULL_SECONDS = 35,
    QUICK_ROUNDS = 51,
    QUICK_SECONDS = 3,
    EXIT_USAGE = 2
};

/* Names to choose from. */
struct menu {
    const char *noun;
    const char *names[MAX_NAMES];
    size_t count;
    uint64_t chosen; /* a bit for each; none means all */
};

struct options {
    struct menu scenarios, subjects;
    const char *json;
    unsigned load;
    bool quick, fifo;
};

enum {
    OPTION_QUICK = 256,
    OPTION_SCENARIO,
    OPTION_SUBJECT,
    OPTION_JSON,
    OPTION_LOAD,
    OPTION_FIFO
};

static const struct argp_option option_table[] = {
    {"quick", OPTION_QUICK, NULL, 0, "Run a few seconds of each scenario", 0},
    {"scenario", OPTION_SCENARIO, "NAME", 0, "Run this scenario; may be repeated", 0},
    {"subject", OPTION_SUBJECT, "NAME", 0, "Run this subject beside the floor; may be repeated", 0},
    {"json", OPTION_JSON, "FILE", 0, "Also write JSON to FILE; - prints it instead of the table",
     0},
    {"load", OPTION_LOAD, "N", 0, "Add N busy processes on the workers' CPUs", 0},
    {"fifo", OPTION_FIFO, NULL, 0, "Give the workers real-time priority", 0},
    {0},
};

/* The caller frees the list. */
static char *menu_list(const struct menu *menu)
{
    char *list;
    size_t length;
    FILE *text = checked(open_memstream(&list, &length));
    for (size_t i = 0; i < menu->count; i++)
        fprintf(text, "%s%s", i ? ", " : "", menu->names[i]);
    fclose(text);
    return list;
}

static void menu_choose(struct menu *menu, const char *name, const struct argp_state *state)
{
    for (size_t i = 0; i < menu->count; i++) {
        if (strcmp(menu->names[i], name) == 0) {
            menu->chosen |= UINT64_C(1) << i;
            return;
        }
    }
    char *list = menu_list(menu);
    argp_error(state, "no %s is called '%s'; there are %s", menu->noun, name, list);
    free(list);
}

static bool menu_has(const struct menu *menu, size_t index)
{
    return !menu->chosen || (menu->chosen >> index & 1);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case OPTION_QUICK:
        options->quick = true;
        return 0;
    case OPTION_SCENARIO:
        menu_choose(&options->scenarios, argument, state);
        return 0;
    case OPTION_SUBJECT:
        menu_choose(&options->subjects, argument, state);
        return 0;
    case OPTION_JSON:
        options->json = argument;
        return 0;
    case OPTION_LOAD: {
        char *end;
        long load = strtol(argument, &end, 10);
        if (end == argument || *end || load < 0 || load > MAX_LOAD)
            argp_error(state, "--load takes a number from 0 to %d, not '%s'", MAX_LOAD, argument);
        options->load = (unsigned)load;
        return 0;
    }
    case OPTION_FIFO:
        options->fifo = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void parse_options(int argc, char **argv, struct options *options)
{
    char *scenario_list = menu_list(&options->scenarios);
    char *subject_list = menu_list(&options->subjects);
    char help[1024];
    snprintf(
        help, sizeof help,
        "Measures ridl beside other transports, between processes.\vScenarios: %s\nSubjects: %s",
        scenario_list, subject_list);
    free(scenario_list);
    free(subject_list);
    argp_program_version = "ridl-bench " RIDL_VERSION;
    argp_err_exit_status = EXIT_USAGE;
    const struct argp parser = {.options = option_table, .parser = parse_option, .doc = help};
    argp_parse(&parser, argc, argv, 0, NULL, options);
}

/* Before the run and not after it, and without touching an earlier report. */
static void require_writable(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file >= 0)
        unlink(path);
    else if (errno == EEXIST)
        file = open(path, O_WRONLY | O_CREAT | O_NONBLOCK, 0666);
    if (file < 0 && errno != ENXIO) /* a pipe that has no reader yet */
        die("cannot write %s: %s", path, strerror(errno));
    close(file);
}

static void write_json(const json_t *report, const char *path)
{
    FILE *file = path ? fopen(path, "w") : stdout;
    if (!file || json_dumpf(report, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10)) != 0 ||
        fputc('\n', file) == EOF || (path && fclose(file) != 0))
        die("cannot write %s: %s", path ? path : "the report", strerror(errno));
}

static json_t *new_report(const struct run *run)
{
    json_t *subjects = json_array();
    for (size_t i = 0; i < run->subject_count; i++) {
        const struct subject *subject = run->subjects[i];
        json_array_append_new(subjects, json_pack("{ss ss ss ss}", "name", subject->name, "version",
                                                  subject->version, "build", subject->build,
                                                  "settings", subject->settings));
    }
    return checked(json_pack("{so so s[] s[] s[]}", "machine", machine_describe(run->machine),
                             "subjects", subjects, "results", "skipped", "targets"));
}

static void run_and_report(const struct options *options, struct run *run)
{
    bool table = !options->json || strcmp(options->json, "-") != 0;
    if (table && options->json)
        require_writable(options->json);
    run->folder = process_guard();
    json_t *report = new_report(run);
    if (table)
        table_print_setting(report);
    for (size_t i = 0; i < SCENARIO_COUNT; i++) {
        if (!menu_has(&options->scenarios, i))
            continue;
        run_scenario(run, scenarios[i], report);
        targets_judge(scenarios[i], report);
        if (table)
            table_print_scenario(report, scenarios[i]);
    }
    if (table)
        table_print_targets(report);
    if (options->json)
        write_json(report, table ? options->json : NULL);
    json_decref(report);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the report to standard output");
}

int bench_command(int argc, char **argv, const struct subject *const subjects[], size_t count)
{
    struct options options = {.scenarios = {.noun = "scenario", .count = SCENARIO_COUNT},
                              .subjects = {.noun = "subject", .count = count}};
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        options.scenarios.names[i] = scenarios[i]->name;
    for (size_t i = 0; i < count; i++)
        options.subjects.names[i] = subjects[i]->name;
    parse_options(argc, argv, &options);

    struct machine machine = machine_claim(options.load, options.fifo);
    const struct subject *chosen[MAX_NAMES];
    struct run run = {.subjects = chosen,
                      .machine = &machine,
                      .rounds = options.quick ? QUICK_ROUNDS : FULL_ROUNDS,
                      .seconds = options.quick ? QUICK_SECONDS : FULL_SECONDS};
    /* No round's figures can be read without its floor. */
    for (size_t i = 0; i < count; i++)
        if (menu_has(&options.subjects, i) || subjects[i] == &floor_subject)
            chosen[run.subject_count++] = subjects[i];
    run_and_report(&options, &run);
    return EXIT_SUCCESS;
}

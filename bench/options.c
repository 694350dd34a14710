#include "bench/options.h"

#include "bench/harness/process.h"

#include <argp.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2,
    MAX_LOAD = 256,
    MAX_JITTER_PERCENT = 50,
    FEWEST_BYTES = 2 * PIXEL_BYTES,
    MOST_BYTES = 256 << 20
};

enum {
    OPTION_QUICK = 256,
    OPTION_SCENARIO,
    OPTION_SUBJECT,
    OPTION_TRANSPORT,
    OPTION_WAIT,
    OPTION_DURATION,
    OPTION_ROUNDS,
    OPTION_SETTLE,
    OPTION_CONTRACT,
    OPTION_SIZE,
    OPTION_RATE,
    OPTION_JITTER,
    OPTION_READERS,
    OPTION_CPUS,
    OPTION_LOAD,
    OPTION_FIFO,
    OPTION_JSON,
    OPTION_HTML,
    OPTION_CHARTS,
    OPTION_COMPARE,
    OPTION_FROM
};

static const struct argp_option option_table[] = {
    {NULL, 0, NULL, 0, "What runs; each of these may be repeated:", 1},
    {"scenario", OPTION_SCENARIO, "NAME", 0, "This scenario", 0},
    {"subject", OPTION_SUBJECT, "NAME", 0, "This subject, beside the floor", 0},
    {"transport", OPTION_TRANSPORT, "NAME", 0, "The subject ridl/NAME", 0},
    {"wait", OPTION_WAIT, "HOW", 0, "Readers that wait like this: spin, sleep or auto", 0},
    {NULL, 0, NULL, 0, "Your own workload, instead of the scenarios:", 2},
    {"contract", OPTION_CONTRACT, "ID", 0, "Of any kind, from RIDL_PATH or the catalog", 0},
    {"size", OPTION_SIZE, "BYTES", 0, "Of each message's bulk data, as in 500, 64K or 4M", 0},
    {"rate", OPTION_RATE, "HZ", 0, "Default 1000; max is back to back", 0},
    {"jitter", OPTION_JITTER, "PERCENT", 0, "Of the period, either way", 0},
    {"readers", OPTION_READERS, "N", 0, "Default 1", 0},
    {NULL, 0, NULL, 0, "For how long:", 3},
    {"quick", OPTION_QUICK, NULL, 0, "A few seconds of each scenario, or one round", 0},
    {"duration", OPTION_DURATION, "SECONDS", 0, "Of each scenario's rounds", 0},
    {"rounds", OPTION_ROUNDS, "N", 0, "Exactly this many rounds", 0},
    {"settle", OPTION_SETTLE, "SECONDS", 0, "Then more, for verdicts within the noise", 0},
    {NULL, 0, NULL, 0, "The machine:", 4},
    {"cpus", OPTION_CPUS, "LIST", 0, "The sender's CPU and the readers', as in 2,4,6; or none", 0},
    {"load", OPTION_LOAD, "N", 0, "Add N busy processes on those CPUs", 0},
    {"fifo", OPTION_FIFO, NULL, 0, "Give the workers real-time priority", 0},
    {NULL, 0, NULL, 0, "The report:", 5},
    {"json", OPTION_JSON, "FILE", 0, "Also write JSON to FILE; - prints it instead of the table",
     0},
    {"html", OPTION_HTML, "FILE", 0, "Also write one page with charts to FILE", 0},
    {"charts", OPTION_CHARTS, "FOLDER", 0, "Also write each chart as an SVG file", 0},
    {"compare", OPTION_COMPARE, "OLD.json", 0, "Show the changes; exit with 1 on a regression", 0},
    {"from", OPTION_FROM, "RUN.json", 0, "Take the figures from this file, and run nothing", 0},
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

/* Gives its index. */
static size_t menu_choose(struct menu *menu, const char *prefix, const char *name,
                          const struct argp_state *state)
{
    size_t skip = strlen(prefix);
    for (size_t i = 0; i < menu->count; i++) {
        if (strncmp(menu->names[i], prefix, skip) == 0 &&
            strcmp(menu->names[i] + skip, name) == 0) {
            menu->chosen |= UINT64_C(1) << i;
            return i;
        }
    }
    char *list = menu_list(menu);
    argp_error(state, "no %s is called '%s%s'; there are %s", menu->noun, prefix, name, list);
    free(list);
    return 0;
}

static unsigned parse_wait(const char *name, const struct argp_state *state)
{
    struct menu waits = {.noun = "wait"};
    for (unsigned wait = WAIT_SPIN; wait <= WAIT_AUTO; wait <<= 1)
        waits.names[waits.count++] = wait_name((enum waiting)wait);
    return 1U << menu_choose(&waits, "", name, state);
}

static double parse_real(const char *option, const char *text, double least, double most,
                         const struct argp_state *state)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        argp_error(state, "%s takes a number from %.8g to %.8g, not '%s'", option, least, most,
                   text);
    return value;
}

static unsigned parse_whole(const char *option, const char *text, unsigned least, unsigned most,
                            const struct argp_state *state)
{
    double value = parse_real(option, text, least, most, state);
    if (value != (unsigned)value)
        argp_error(state, "%s takes a whole number, not '%s'", option, text);
    return (unsigned)value;
}

static uint32_t parse_size(const char *text, const struct argp_state *state)
{
    char *unit;
    double bytes = strtod(text, &unit);
    if (strcasecmp(unit, "K") == 0 || strcasecmp(unit, "KiB") == 0)
        bytes *= 1 << 10;
    else if (strcasecmp(unit, "M") == 0 || strcasecmp(unit, "MiB") == 0)
        bytes *= 1 << 20;
    else if (*unit)
        bytes = 0;
    if (!(bytes >= FEWEST_BYTES && bytes <= MOST_BYTES))
        argp_error(state, "--size takes from %d to %dM bytes, as in 500, 64K or 4M, not '%s'",
                   FEWEST_BYTES, MOST_BYTES >> 20, text);
    return (uint32_t)bytes;
}

static void parse_cpus(char *list, struct machine *machine, const struct argp_state *state)
{
    machine->cpu_count = 0;
    machine->unpinned = strcmp(list, "none") == 0;
    if (machine->unpinned)
        return;
    for (const char *item; (item = strsep(&list, ","));) {
        size_t cpu = parse_whole("--cpus", item, 0, CPU_SETSIZE - 1, state);
        for (size_t i = 0; i < machine->cpu_count; i++)
            if (machine->cpus[i] == cpu)
                argp_error(state, "--cpus names CPU %zu twice", cpu);
        if (machine->cpu_count == MAX_CPUS)
            argp_error(state, "--cpus takes at most %d CPUs", MAX_CPUS);
        machine->cpus[machine->cpu_count++] = cpu;
    }
    if (machine->cpu_count < FEWEST_CPUS)
        argp_error(state, "--cpus takes a CPU for the sender, and at least one for the readers");
}

static error_t parse_workload(int key, const char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct workload *workload = &options->workload;
    if (key == OPTION_CONTRACT)
        workload->contract = argument;
    else if (key == OPTION_SIZE)
        workload->bytes = parse_size(argument, state);
    else if (key == OPTION_RATE)
        workload->rate_hz =
            strcmp(argument, "max") == 0 ? 0 : parse_real("--rate", argument, 1, 1e6, state);
    else if (key == OPTION_JITTER)
        workload->jitter_percent = parse_whole("--jitter", argument, 0, MAX_JITTER_PERCENT, state);
    else if (key == OPTION_READERS)
        workload->readers = parse_whole("--readers", argument, 1, MAX_READERS, state);
    else
        return ARGP_ERR_UNKNOWN;
    options->custom = true;
    return 0;
}

static error_t parse_report(int key, const char *path, struct options *options)
{
    struct outputs *outputs = &options->outputs;
    const char **paths[] = {&outputs->json, &outputs->html, &outputs->charts, &outputs->compare,
                            &options->from};
    *paths[key - OPTION_JSON] = path;
    return 0;
}

static void check_together(const struct options *options, const struct argp_state *state)
{
    const struct workload *workload = &options->workload;
    const struct outputs *outputs = &options->outputs;
    if (options->from && !outputs->html && !outputs->charts && !outputs->compare)
        argp_error(state, "--from needs --html, --charts or --compare");
    if (options->from && options->shapes_run)
        argp_error(state, "--from runs nothing, and takes only the options of the report");
    if (options->custom && options->scenarios.chosen)
        argp_error(state, "a scenario's work is fixed; leave --scenario out to run your own");
    if (options->quick + (options->seconds > 0) + (options->rounds > 0) > 1)
        argp_error(state, "give only one of --quick, --duration and --rounds");
    if (workload->rate_hz == 0 && workload->jitter_percent)
        argp_error(state, "--rate max has no period for --jitter");
    if (workload->rate_hz == 0 && options->machine.fifo && workload->readers > 1 &&
        workload->readers >= options->machine.cpu_count)
        argp_error(state,
                   "with --rate max and --fifo, each reader needs a CPU of its own in --cpus");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    options->shapes_run |= key >= OPTION_QUICK && key < OPTION_JSON;
    switch (key) {
    case OPTION_SCENARIO:
        menu_choose(&options->scenarios, "", argument, state);
        return 0;
    case OPTION_SUBJECT:
        menu_choose(&options->subjects, "", argument, state);
        return 0;
    case OPTION_TRANSPORT:
        menu_choose(&options->subjects, RIDL_SUBJECT_PREFIX, argument, state);
        return 0;
    case OPTION_WAIT:
        options->waits |= parse_wait(argument, state);
        return 0;
    case OPTION_QUICK:
        options->quick = true;
        return 0;
    case OPTION_DURATION:
        options->seconds = parse_real("--duration", argument, 0.01, 86400, state);
        return 0;
    case OPTION_ROUNDS:
        options->rounds = parse_whole("--rounds", argument, 1, 10000, state);
        return 0;
    case OPTION_SETTLE:
        options->settle_seconds = parse_real("--settle", argument, 0, 86400, state);
        return 0;
    case OPTION_CPUS:
        parse_cpus(argument, &options->machine, state);
        return 0;
    case OPTION_LOAD:
        options->machine.load = parse_whole("--load", argument, 0, MAX_LOAD, state);
        return 0;
    case OPTION_FIFO:
        options->machine.fifo = true;
        return 0;
    case ARGP_KEY_END:
        check_together(options, state);
        return 0;
    default:
        return key >= OPTION_JSON && key <= OPTION_FROM ? parse_report(key, argument, options)
                                                        : parse_workload(key, argument, state);
    }
}

void options_parse(int argc, char **argv, struct options *options)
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
    options->settle_seconds = -1;
    options->workload = (struct workload){.rate_hz = 1000, .readers = 1};
    const struct argp parser = {.options = option_table, .parser = parse_option, .doc = help};
    argp_parse(&parser, argc, argv, 0, NULL, options);
    if (!options->waits)
        options->waits = WAIT_SPIN | WAIT_SLEEP | WAIT_AUTO;
}

#include "tools/ridl/survey/doctor.h"

#include "tools/ridl/subcommand.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    OPTION_JSON = 256
};

static struct {
    const char *nodes[2];
    bool json;
    enum grade worst;
    struct text findings;
} doctor;

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    if (key == OPTION_JSON)
        doctor.json = true;
    else if (key == ARGP_KEY_ARG && state->arg_num < COUNT_OF(doctor.nodes))
        doctor.nodes[state->arg_num] = argument;
    else if (key == ARGP_KEY_END && state->arg_num == 1)
        usage_error("name two nodes, or none");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option options[] = {
    {"json", OPTION_JSON, NULL, 0, "Print the findings as one JSON array", 0},
    {0},
};

static const struct argp grammar = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[NODE NODE]",
    .doc = "Check this machine and the running system, and say how to fix what is wrong. Given two "
           "nodes, explain whether they are connected, and why not.\v"
           "It exits with 1 if it finds a problem. A warning is none: ridl works, but not at its "
           "best.",
};

void report(struct finding finding, const char *format, ...)
{
    static const char *const grades[] = {
        [FINE] = "ok", [WARNING] = "warning", [PROBLEM] = "problem"};
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    need_memory(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    if (finding.grade > doctor.worst)
        doctor.worst = finding.grade;
    if (doctor.json) {
        json_item(&doctor.findings);
        json_string(&doctor.findings, "grade", grades[finding.grade]);
        json_string(&doctor.findings, "subject", finding.subject);
        json_string(&doctor.findings, "finding", text);
        json_string(&doctor.findings, "fix", finding.fix ? finding.fix : "");
        text_add(&doctor.findings, "}");
    } else {
        print_safely(stdout, "%-8s %-11s %s\n", grades[finding.grade], finding.subject, text);
        if (finding.fix)
            print_safely(stdout, "%20s %s\n", "fix:", finding.fix);
        fflush(stdout);
    }
    free(text);
}

/* Not open_tool_node, since its failure is a finding. */
static const ridl_survey *check_domain(bool probes_transport)
{
    char name[32];
    snprintf(name, sizeof name, "ridl.doctor.%d", getpid());
    ridl_node *node;
    const ridl_survey *survey = NULL;
    if (ridl_node_open(name, NULL, &node) != RIDL_OK ||
        ridl_inspect(node, SURVEY_PATIENCE, &survey) != RIDL_OK) {
        report((struct finding){PROBLEM, "broker",
                                "check the RIDL_ variables, that ridld is installed and not "
                                "paused, and that its folder is yours"},
               "%s", ridl_last_error());
    } else if (probes_transport) {
        report((struct finding){FINE, .subject = "broker"},
               "it serves domain '%s' in %s, with %zu other node%s", survey->domain, survey->folder,
               survey->node_count - 1, survey->node_count == 2 ? "" : "s");
        check_transport(node);
    }
    ridl_node_close(node);
    return survey;
}

static int run(int argc, char **argv)
{
    parse_arguments(&grammar, argc, argv, NULL);
    text_add(&doctor.findings, doctor.json ? "[" : "");
    bool checks_all = !doctor.nodes[0];
    if (checks_all)
        check_namespaces();
    const ridl_survey *survey = check_domain(checks_all);
    if (checks_all)
        check_host(survey);
    if (survey && checks_all)
        check_links(survey);
    else if (survey)
        explain_pair(survey, doctor.nodes[0], doctor.nodes[1]);
    ridl_survey_free(survey);
    text_add(&doctor.findings, doctor.json ? "]\n" : "");
    print_text(&doctor.findings);
    return doctor.worst == PROBLEM ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct subcommand doctor_command = {"doctor", "Check the machine, and explain missing links",
                                          &grammar, 0, run};
